package dev.sluice.bulk.submit;

import dev.sluice.bulk.BulkSettings;
import dev.sluice.bulk.catalog.Action;
import dev.sluice.bulk.catalog.Actions;
import dev.sluice.bulk.group.Labels;
import dev.sluice.bulk.group.Priority;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.core.access.Caller;
import dev.sluice.core.access.Needs;
import dev.sluice.core.access.Scope;
import dev.sluice.core.input.Decimals;
import dev.sluice.core.input.Upload;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.net.URI;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.util.RawValue;

@RestController
@ConditionalOnRole(Role.API)
@RequestMapping("/api/v1/task-groups")
@Tag(name = "Task groups")
class SubmissionController {

    private static final int PREVIEWED = 20;

    private static final String DECIMAL = "point or comma: the decimal mark of a CSV file's numbers";

    record Preview(int total, List<JsonNode> items) {}

    private final Submissions submissions;
    private final Actions actions;
    private final BulkSettings settings;

    SubmissionController(Submissions submissions, Actions actions, BulkSettings settings) {
        this.submissions = submissions;
        this.actions = actions;
        this.settings = settings;
    }

    @Operation(summary = "Submit items as NDJSON, CSV or a JSON array")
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
            @Parameter(description = DECIMAL) @RequestParam(required = false) @Nullable String decimal,
            @RequestHeader(name = "Idempotency-Key", required = false) @Nullable String idempotencyKey,
            HttpServletRequest request)
            throws IOException {
        Action chosen = actions.require(caller.tenant(), action);
        chosen.handler().requiredScopes().forEach(caller::require);
        Submission submission = new Submission(
                caller.tenant(),
                caller.actor(),
                chosen,
                Labels.check("name", name),
                priority,
                startAt,
                decimals(decimal),
                Labels.check("Idempotency-Key", idempotencyKey));
        TaskGroup group = submissions.submit(submission, upload(request));
        return ResponseEntity.accepted()
                .location(URI.create("/api/v1/task-groups/" + group.id()))
                .body(group);
    }

    @Operation(summary = "Check an upload and show its first items, storing nothing")
    @ItemsBody
    @PostMapping("/preview")
    @Needs(Scope.SUBMIT)
    Preview preview(
            Caller caller,
            @RequestParam String action,
            @Parameter(description = DECIMAL) @RequestParam(required = false) @Nullable String decimal,
            HttpServletRequest request)
            throws IOException {
        List<JsonNode> first = new ArrayList<>();
        ItemReader reader =
                new ItemReader(caller.tenant(), actions.require(caller.tenant(), action), settings, json -> {
                    if (first.size() < PREVIEWED) {
                        first.add(JsonNodeFactory.instance.rawValueNode(new RawValue(json)));
                    }
                });
        Upload upload = upload(request);
        return new Preview(reader.read(upload.format(), upload.reader(), decimals(decimal)), first);
    }

    private static @Nullable Decimals decimals(@Nullable String mark) {
        return mark == null ? null : Decimals.named(mark);
    }

    private Upload upload(HttpServletRequest request) throws IOException {
        return Upload.of(request, settings.maxUpload().toBytes());
    }
}
