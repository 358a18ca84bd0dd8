package dev.sluice.bulk.submit;

import dev.sluice.bulk.BulkSettings;
import dev.sluice.bulk.catalog.Action;
import dev.sluice.bulk.catalog.Actions;
import dev.sluice.bulk.group.GroupLabels;
import dev.sluice.bulk.group.Priority;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.group.Traceparent;
import dev.sluice.bulk.load.SourceReaders;
import dev.sluice.bulk.read.ItemReader;
import dev.sluice.bulk.read.ReadOptions;
import dev.sluice.bulk.source.SourcePage;
import dev.sluice.core.access.Caller;
import dev.sluice.core.access.Needs;
import dev.sluice.core.access.Scope;
import dev.sluice.core.audit.RequestEntry;
import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.input.Upload;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import io.micrometer.tracing.Tracer;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.net.URI;
import java.time.Instant;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@ConditionalOnRole(Role.API)
@RequestMapping("/api/v1/task-groups")
@Tag(name = "Task groups")
class SubmissionController {

    private static final String PAUSE_AT =
            "A count of failed items, or a share of all items such as 10%, at which the group pauses itself";

    private static final long SMALL_BODY = 16 * 1024;

    private final Submissions submissions;
    private final Actions actions;
    private final BulkSettings settings;
    private final Appends appends;
    private final SourceReaders sources;
    private final Optional<Tracer> tracer;

    SubmissionController(
            Submissions submissions,
            Actions actions,
            BulkSettings settings,
            Appends appends,
            SourceReaders sources,
            Optional<Tracer> tracer) {
        this.tracer = tracer;
        this.sources = sources;
        this.submissions = submissions;
        this.actions = actions;
        this.settings = settings;
        this.appends = appends;
    }

    @Operation(summary = "Submit items as NDJSON, CSV, .xlsx or a JSON array")
    @ItemsBody
    @PostMapping
    @Needs(Scope.SUBMIT)
    @ResponseStatus(HttpStatus.ACCEPTED)
    ResponseEntity<TaskGroup> submit(
            Caller caller,
            @RequestParam String action,
            @RequestParam(required = false) @Nullable String name,
            @RequestParam(defaultValue = "normal") Priority priority,
            @RequestParam(required = false) @Nullable Instant startAt,
            @ParameterObject ReadOptions reading,
            @ParameterObject Terms terms,
            @Parameter(description = PAUSE_AT) @RequestParam(required = false) @Nullable String pauseAtFailures,
            @RequestHeader(required = false) @Nullable String traceparent,
            @RequestHeader(name = "Idempotency-Key", required = false) @Nullable String idempotencyKey,
            HttpServletRequest request)
            throws IOException {
        Terms checked = terms.checked();
        if (checked.after() != null) {
            caller.require(Scope.READ);
        }
        if (checked.opens()
                && pauseAtFailures != null
                && pauseAtFailures.strip().endsWith("%")) {
            throw Problem.invalid("pauseAtFailures", "must be a count for an open group, whose total isn't known.");
        }
        Instant start = startAt == null || startAt.isBefore(InstallationTime.now()) ? InstallationTime.now() : startAt;
        Upload body = checked.opens() && Upload.isAbsent(request) ? Upload.empty() : upload(request);
        RequestEntry audit = (RequestEntry) request.getAttribute(RequestEntry.ATTRIBUTE);
        BiFunction<Action, Boolean, Submission> asked = (chosen, tentative) -> new Submission(
                caller.tenant(),
                caller.actor(),
                chosen,
                GroupLabels.check("name", name),
                priority,
                startAt,
                reading,
                GroupLabels.check("Idempotency-Key", idempotencyKey),
                failureLimit(pauseAtFailures),
                Traceparent.ofRequest(traceparent, tracer),
                null,
                checked.expireAfter() == null ? null : start.plus(checked.expireAfter()),
                tentative,
                audit,
                checked);
        long length = request.getContentLengthLong();
        boolean small = length >= 0 && length <= SMALL_BODY && idempotencyKey == null;
        Optional<Action> recalled = small ? actions.recall(caller.tenant(), action) : Optional.empty();
        TaskGroup group = recalled.isPresent()
                ? submitSmall(caller, recalled.get(), asked, body.repeatable())
                : submit(caller, asked.apply(actions.require(caller.tenant(), action), false), body);
        return ResponseEntity.accepted().location(URI.create(locationOf(group))).body(group);
    }

    @Operation(summary = "Append items to an open group, once for each Idempotency-Key")
    @ItemsBody
    @PostMapping("/{id}/items")
    @Needs(Scope.SUBMIT)
    @ResponseStatus(HttpStatus.ACCEPTED)
    TaskGroup appendItems(
            Caller caller,
            @PathVariable String id,
            @ParameterObject ReadOptions reading,
            @RequestHeader(name = "Idempotency-Key", required = false) @Nullable String idempotencyKey,
            HttpServletRequest request)
            throws IOException {
        return appends.append(
                caller, id, reading, GroupLabels.check("Idempotency-Key", idempotencyKey), upload(request));
    }

    static String locationOf(TaskGroup group) {
        return "/api/v1/task-groups/" + group.id();
    }

    /** Saves the query for the action's latest form. The commit checks it anyway, and a small body can be read again. */
    private TaskGroup submitSmall(
            Caller caller, Action recalled, BiFunction<Action, Boolean, Submission> asked, Supplier<Upload> body) {
        try {
            return submit(caller, asked.apply(recalled, true), body.get());
        } catch (Problem refusal) {
            Action latest = actions.require(caller.tenant(), recalled.name());
            if (latest.equals(recalled)) {
                throw refusal;
            }
            return submit(caller, asked.apply(latest, false), body.get());
        }
    }

    private TaskGroup submit(Caller caller, Submission submission, Upload upload) {
        submission.action().handler().requiredScopes().forEach(caller::require);
        return submissions.submit(submission, upload);
    }

    @Operation(summary = "Check an upload and show its first items and requests, storing nothing")
    @ItemsBody
    @PostMapping("/preview")
    @Needs(Scope.SUBMIT)
    Previewer.Preview preview(
            Caller caller,
            @RequestParam String action,
            @ParameterObject ReadOptions reading,
            @ParameterObject Terms terms,
            @Parameter(description = PAUSE_AT) @RequestParam(required = false) @Nullable String pauseAtFailures,
            @Parameter(description = "Gives every item, up to 1 MB of them, as for a schedule")
                    @RequestParam(defaultValue = "false")
                    boolean all,
            HttpServletRequest request)
            throws IOException {
        failureLimit(pauseAtFailures);
        Action chosen = actions.require(caller.tenant(), action);
        chosen.handler().requiredScopes().forEach(caller::require);
        Previewer previewer = new Previewer(caller.tenant(), chosen, all);
        Terms checked = terms.checked();
        if (checked.after() != null) {
            throw Problem.invalid("after", "has no preview. See the earlier group's results.");
        }
        var reader = new ItemReader(
                        caller.tenant(), chosen, settings, checked.loads() ? ReadOptions.SKIPPING : reading, previewer)
                .forGroup(checked.uniqueBy(), checked.opens());
        if (checked.source() == null) {
            return previewer.preview(reader.read(upload(request), UnaryOperator.identity()), null);
        }
        SourcePage first = sources.firstPage(
                caller.tenant(),
                checked.source(),
                Submissions.paramsIn(
                        Upload.isAbsent(request) ? Upload.empty() : upload(request), UnaryOperator.identity()));
        return previewer.preview(reader.readEach(first.items()), !first.last());
    }

    @Operation(summary = "List an upload's columns and sheets, and the fields that the action expects")
    @ItemsBody
    @PostMapping("/columns")
    @Needs(Scope.SUBMIT)
    ItemReader.Columns columns(
            Caller caller,
            @RequestParam String action,
            @ParameterObject ReadOptions reading,
            HttpServletRequest request)
            throws IOException {
        return new ItemReader(
                        caller.tenant(),
                        actions.require(caller.tenant(), action),
                        settings,
                        reading,
                        (line, json, fault) -> {})
                .columns(upload(request));
    }

    private static @Nullable FailureLimit failureLimit(@Nullable String text) {
        return text == null ? null : FailureLimit.parse(text);
    }

    private Upload upload(HttpServletRequest request) throws IOException {
        return Upload.of(request, settings.maxUpload().toBytes());
    }
}
