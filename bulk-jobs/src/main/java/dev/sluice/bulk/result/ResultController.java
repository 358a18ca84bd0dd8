package dev.sluice.bulk.result;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.bulk.group.GroupLabels;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.group.TaskGroups;
import dev.sluice.bulk.item.ItemStatus;
import dev.sluice.bulk.item.SourceLayouts;
import dev.sluice.core.access.Caller;
import dev.sluice.core.input.CsvExport;
import dev.sluice.core.input.TableExport;
import dev.sluice.core.input.Workbook;
import dev.sluice.core.input.WorkbookExport;
import dev.sluice.core.page.Page;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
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
import java.util.Optional;
import java.util.function.Supplier;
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

    enum Layout {
        SOURCE
    }

    private final TaskGroups groups;
    private final ItemReports reports;
    private final Failures failures;
    private final SourceLayouts layouts;
    private final JsonMapper json;

    ResultController(
            TaskGroups groups, ItemReports reports, Failures failures, SourceLayouts layouts, JsonMapper json) {
        this.groups = groups;
        this.reports = reports;
        this.failures = failures;
        this.layouts = layouts;
        this.json = json;
    }

    @Operation(summary = "Stream each item with its outcome, as NDJSON or, by Accept, as CSV or .xlsx")
    @ApiResponse(
            responseCode = "200",
            description = "One line for each item",
            content = {
                @Content(mediaType = "application/x-ndjson", schema = @Schema(implementation = ItemReport.class)),
                @Content(mediaType = "text/csv", schema = @Schema(type = "string")),
                @Content(mediaType = Workbook.MEDIA_TYPE, schema = @Schema(type = "string", format = "binary"))
            })
    @GetMapping("/results")
    void results(
            Caller caller,
            @PathVariable String id,
            @RequestParam(required = false) @Nullable ItemStatus status,
            @RequestParam(required = false) @Nullable Long limit,
            @Parameter(description = "The first item to look at, such as one past the last of the page before")
                    @RequestParam(defaultValue = "0")
                    int fromIndex,
            @Parameter(description = "Only the items that hold this text") @RequestParam(required = false) @Nullable
                    String q,
            @Parameter(description = "source gives the upload's own columns, as CSV unless Accept asks for .xlsx")
                    @RequestParam(required = false)
                    @Nullable
                    Layout layout,
            @RequestHeader(name = HttpHeaders.ACCEPT, defaultValue = "") String accept,
            HttpServletResponse response)
            throws IOException {
        TaskGroup group = groups.require(caller, id);
        if (limit != null && limit < 1) {
            throw Problem.invalid("limit", limit + " is below 1.");
        }
        if (fromIndex < 0) {
            throw Problem.invalid("fromIndex", fromIndex + " is below 0.");
        }
        String text = GroupLabels.check("q", q);
        long most = requireNonNullElse(limit, Long.MAX_VALUE);
        Supplier<Stream<ItemReport>> chosen = () -> (text == null
                        ? reports.all(group, status, fromIndex)
                        : reports.holding(group, status, fromIndex, text))
                .limit(most);
        boolean workbook = accept.toLowerCase(Locale.ROOT).contains(Workbook.MEDIA_TYPE);
        if (workbook
                && text == null
                && Math.min(Math.min(most, group.total() - fromIndex), countOf(group, status))
                        >= WorkbookExport.MAX_ROWS) {
            throw Problem.tooLarge(
                    "A sheet holds " + WorkbookExport.MAX_ROWS + " rows. Ask for CSV, or for one status.");
        }
        if (layout == Layout.SOURCE) {
            SourceRows rows =
                    layouts.find(group.key()).map(SourceRows::new).orElseGet(() -> SourceRows.ofFields(chosen.get()));
            OutputStream out = startTable(group, workbook, response);
            TableExport table = workbook
                    ? new WorkbookExport(out)
                    : CsvExport.forExcel(
                            out, rows.layout().separator(), rows.layout().decimalMark());
            table.row(rows.header());
            finish(group, table, chosen.get().map(rows::cells));
        } else if (workbook) {
            TableExport table = new WorkbookExport(startTable(group, true, response));
            table.row(ItemReport.COLUMNS);
            finish(group, table, chosen.get().map(ItemReport::cells));
        } else if (accept.toLowerCase(Locale.ROOT).contains("text/csv")) {
            finish(
                    group,
                    new CsvExport(startTable(group, false, response), ItemReport.COLUMNS),
                    chosen.get().map(ItemReport::cells));
        } else {
            response.setContentType(MediaType.APPLICATION_NDJSON_VALUE);
            OutputStream out = response.getOutputStream();
            for (Iterator<ItemReport> rest = chosen.get().iterator(); rest.hasNext(); ) {
                out.write(json.writeValueAsBytes(rest.next()));
                out.write('\n');
            }
            groups.byKey(group.key());
        }
    }

    @Operation(summary = "Read one item, with its line and each failed attempt")
    @GetMapping("/items/{index}")
    ItemReport item(Caller caller, @PathVariable String id, @PathVariable int index) {
        return reports.one(groups.require(caller, id), index).orElseThrow(() -> Problem.notFound("item", index));
    }

    @Operation(summary = "Count a group's failed items by reason, commonest first")
    @GetMapping("/failures")
    Page<Failures.FailureKind> failures(
            Caller caller,
            @PathVariable String id,
            @Parameter(description = "Adds the line of each first item, which takes a read of it")
                    @RequestParam(defaultValue = "false")
                    boolean withLines) {
        TaskGroup group = groups.require(caller, id);
        return Page.of(
                failures.kinds(group.key(), index -> withLines ? reports.lineOf(group, index) : Optional.empty()));
    }

    private static OutputStream startTable(TaskGroup group, boolean workbook, HttpServletResponse response)
            throws IOException {
        response.setContentType(workbook ? Workbook.MEDIA_TYPE : CSV.toString());
        response.setHeader(
                HttpHeaders.CONTENT_DISPOSITION,
                "attachment; filename=\"results-" + group.id() + (workbook ? ".xlsx" : ".csv") + "\"");
        return response.getOutputStream();
    }

    /** Nothing is closed after a failure, or if the group was erased meanwhile, so that half a download doesn't look whole. */
    private void finish(TaskGroup group, TableExport table, Stream<List<@Nullable Object>> rows) throws IOException {
        rows.forEach(table::row);
        groups.byKey(group.key());
        table.close();
    }

    private static int countOf(TaskGroup group, @Nullable ItemStatus status) {
        return status == null
                ? group.total()
                : switch (status) {
                    case PENDING -> group.pending();
                    case SUCCEEDED -> group.succeeded();
                    case FAILED -> group.failed();
                    case CANCELLED -> group.cancelled();
                };
    }
}
