package dev.sluice.bulk.group;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.Tenants;
import dev.sluice.core.budget.Allowance;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.stream.EventStream;
import dev.sluice.core.stream.EventStreams;
import dev.sluice.core.wire.Durations;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;

@RestController
@ConditionalOnRole(Role.API)
@RequestMapping("/api/v1")
@Tag(name = "Task groups")
class TaskGroupController {

    private static final Duration LONGEST_WAIT = Duration.ofMinutes(10);

    private final TaskGroups groups;
    private final GroupWatches watches;
    private final EventStreams streams;
    private final Tenants tenants;
    private final Allowance waits = Allowance.ofConnections("requests that wait for a group");

    TaskGroupController(TaskGroups groups, GroupWatches watches, EventStreams streams, Tenants tenants) {
        this.groups = groups;
        this.watches = watches;
        this.streams = streams;
        this.tenants = tenants;
    }

    @Operation(summary = "List groups, newest first")
    @GetMapping("/task-groups")
    Page<TaskGroup> list(
            Caller caller,
            @RequestParam(defaultValue = "") List<TaskGroupStatus> status,
            @RequestParam(required = false) @Nullable String action,
            @RequestParam(required = false) @Nullable String q,
            @RequestParam(required = false) @Nullable String tenant,
            PageRequest page) {
        Long tenantId = caller.tenantIdOrNull();
        if (tenantId == null && tenant != null && !tenant.isBlank()) {
            tenantId = tenants.require(tenant).id().value();
        }
        List<TaskGroupStatus> statuses =
                status.stream().filter(Objects::nonNull).toList();
        return groups.search(
                new TaskGroups.Search(
                        tenantId, statuses, GroupLabels.check("action", action), GroupLabels.check("q", q)),
                page);
    }

    @Operation(summary = "List all tenants' groups, newest first")
    @GetMapping("/admin/task-groups")
    Page<TaskGroup> listAll(
            Caller caller,
            @RequestParam(defaultValue = "") List<TaskGroupStatus> status,
            @RequestParam(required = false) @Nullable String action,
            @RequestParam(required = false) @Nullable String q,
            @RequestParam(required = false) @Nullable String tenant,
            PageRequest page) {
        return list(caller, status, action, q, tenant, page);
    }

    @Operation(summary = "Read a group, at once or when it ends")
    @GetMapping("/task-groups/{id}")
    DeferredResult<TaskGroup> get(
            Caller caller, @PathVariable String id, @RequestParam(defaultValue = "0s") Duration wait) {
        TaskGroup group = groups.require(caller, id);
        DeferredResult<TaskGroup> reply = new DeferredResult<>(0L);
        Duration patience = Durations.within("wait", wait, Duration.ZERO, LONGEST_WAIT);
        Runnable release = patience.isZero() ? () -> {} : waits.takeOne(caller.account())::close;
        var unused = watches.until(group, TaskGroup::ended, patience).thenAccept(latest -> {
            release.run();
            reply.setResult(latest);
        });
        return reply;
    }

    @Operation(summary = "Follow a group as server-sent events, until it ends")
    @GetMapping("/task-groups/{id}/events")
    SseEmitter events(Caller caller, @PathVariable String id) {
        TaskGroup group = groups.require(caller, id);
        AtomicReference<@Nullable TaskGroup> unsent = new AtomicReference<>();
        EventStream stream = streams.open(caller, () -> unsent.getAndSet(null));
        Consumer<TaskGroup> send = changed -> {
            unsent.set(changed);
            if (changed.ended()) {
                stream.finish();
            } else {
                stream.signal();
            }
        };
        send.accept(group);
        stream.onClose(watches.follow(group, send));
        return stream.emitter();
    }
}
