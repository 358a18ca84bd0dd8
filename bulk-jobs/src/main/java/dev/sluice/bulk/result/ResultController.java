package dev.sluice.bulk.result;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.group.TaskGroups;
import dev.sluice.bulk.item.Chunk;
import dev.sluice.bulk.item.ItemStatus;
import dev.sluice.bulk.item.ItemStore;
import dev.sluice.bulk.item.Outcome;
import dev.sluice.bulk.item.OutcomeStore;
import dev.sluice.core.access.Caller;
import dev.sluice.core.input.CsvExport;
import dev.sluice.core.page.Page;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.json.JsonMapper;

@RestController
@ConditionalOnRole(Role.API)
@RequestMapping("/api/v1/task-groups/{id}")
@Tag(name = "Task groups")
class ResultController {

    private static final MediaType CSV = new MediaType("text", "csv", UTF_8);

    private final TaskGroups groups;
    private final ItemStore items;
    private final OutcomeStore outcomes;
    private final JsonMapper json;

    ResultController(TaskGroups groups, ItemStore items, OutcomeStore outcomes, JsonMapper json) {
        this.groups = groups;
        this.items = items;
        this.outcomes = outcomes;
        this.json = json;
    }

    @Operation(summary = "Stream each item with its outcome, as NDJSON or, with Accept: text/csv, as CSV")
    @ApiResponse(
            responseCode = "200",
            description = "One line for each item",
            content = {
                @Content(mediaType = "application/x-ndjson", schema = @Schema(implementation = ItemReport.class)),
                @Content(mediaType = "text/csv", schema = @Schema(type = "string"))
            })
    @GetMapping("/results")
    void results(
            Caller caller,
            @PathVariable String id,
            @RequestParam(required = false) @Nullable ItemStatus status,
            @RequestParam(required = false) @Nullable Long limit,
            @RequestHeader(name = HttpHeaders.ACCEPT, defaultValue = "") String accept,
            HttpServletResponse response)
            throws IOException {
        TaskGroup group = groups.require(caller, id);
        if (limit != null && limit < 1) {
            throw Problem.invalid("limit", limit + " is below 1.");
        }
        Stream<ItemReport> reports = reports(group, status).limit(requireNonNullElse(limit, Long.MAX_VALUE));
        OutputStream out = response.getOutputStream();
        // Nothing is closed after a failure, so that a download that was cut short doesn't look whole.
        if (accept.toLowerCase(Locale.ROOT).contains("text/csv")) {
            response.setContentType(CSV.toString());
            response.setHeader(
                    HttpHeaders.CONTENT_DISPOSITION, "attachment; filename=\"results-" + group.id() + ".csv\"");
            CsvExport csv = new CsvExport(out, ItemReport.COLUMNS);
            reports.forEach(report -> csv.row(report.cells()));
            csv.close();
        } else {
            response.setContentType(MediaType.APPLICATION_NDJSON_VALUE);
            for (Iterator<ItemReport> rest = reports.iterator(); rest.hasNext(); ) {
                out.write(json.writeValueAsBytes(rest.next()));
                out.write('\n');
            }
        }
    }

    @Operation(summary = "Count a group's failed items by error code, commonest first")
    @GetMapping("/failures")
    Page<OutcomeStore.FailureKind> failures(Caller caller, @PathVariable String id) {
        return Page.of(outcomes.failureKinds(groups.require(caller, id).key()));
    }

    private Stream<ItemReport> reports(TaskGroup group, @Nullable ItemStatus status) {
        ItemStore.Filter filter = status == ItemStatus.FAILED
                ? ItemStore.Filter.FAILED
                : status == ItemStatus.PENDING ? ItemStore.Filter.UNFINISHED : ItemStore.Filter.ALL;
        return Stream.iterate(
                        items.read(group.key(), 0, filter),
                        page -> !page.isEmpty(),
                        page -> items.read(group.key(), page.endIndex(), filter))
                .flatMap(page -> page.chunks().stream().flatMap(chunk -> reports(group, chunk, page.outcomes())))
                .filter(report -> status == null || report.status() == status);
    }

    private static Stream<ItemReport> reports(TaskGroup group, Chunk chunk, Map<Integer, Outcome> outcomes) {
        List<String> lines = chunk.lines();
        return IntStream.range(chunk.firstIndex(), chunk.endIndex())
                .mapToObj(index ->
                        ItemReport.of(group, index, outcomes.get(index), lines.get(index - chunk.firstIndex())));
    }
}
