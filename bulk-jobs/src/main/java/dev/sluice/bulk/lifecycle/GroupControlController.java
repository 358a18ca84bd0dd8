package dev.sluice.bulk.lifecycle;

import dev.sluice.bulk.catalog.Actions;
import dev.sluice.bulk.group.GroupWatches;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.group.TaskGroups;
import dev.sluice.bulk.partition.Partitionings;
import dev.sluice.core.access.Caller;
import dev.sluice.core.access.Needs;
import dev.sluice.core.access.Scope;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Duration;
import org.springframework.web.bind.annotation.PatchMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
@ConditionalOnRole(Role.API)
@RequestMapping("/api/v1/task-groups/{id}")
@Tag(name = "Task groups")
class GroupControlController {

    /** How long a pause or a cancel holds its reply for calls in flight, so that its counts are usually final. */
    private static final Duration SETTLE = Duration.ofSeconds(2);

    private final TaskGroups groups;
    private final GroupControl control;
    private final GroupWatches watches;
    private final Actions actions;
    private final Partitionings partitionings;
    private final GroupAccounts accounts;
    private final GroupClosing closing;

    GroupControlController(
            TaskGroups groups,
            GroupControl control,
            GroupWatches watches,
            Actions actions,
            Partitionings partitionings,
            GroupAccounts accounts,
            GroupClosing closing) {
        this.groups = groups;
        this.control = control;
        this.watches = watches;
        this.actions = actions;
        this.partitionings = partitionings;
        this.accounts = accounts;
        this.closing = closing;
    }

    @Operation(summary = "Start no more calls until the group is resumed")
    @PostMapping("/pause")
    @Needs(Scope.SUBMIT)
    TaskGroup pause(Caller caller, @PathVariable String id) {
        TaskGroup paused = control.pause(groups.require(caller, id).key());
        return watches.until(
                        paused, group -> !group.executing() || group.status().isRunnable(), SETTLE)
                .join();
    }

    @Operation(summary = "Resume a paused group")
    @PostMapping("/resume")
    @Needs(Scope.SUBMIT)
    TaskGroup resume(Caller caller, @PathVariable String id) {
        return control.resume(restartable(caller, id).key());
    }

    @Operation(summary = "Cancel the items that have no outcome; calls in flight finish")
    @PostMapping("/cancel")
    @Needs(Scope.SUBMIT)
    TaskGroup cancel(Caller caller, @PathVariable String id) {
        return watches.until(control.cancel(groups.require(caller, id).key()), TaskGroup::ended, SETTLE)
                .join();
    }

    @Operation(summary = "Let an open group take no more items, so that it can end")
    @PostMapping("/close")
    @Needs(Scope.SUBMIT)
    TaskGroup close(Caller caller, @PathVariable String id) {
        return closing.close(groups.require(caller, id).key());
    }

    @Operation(summary = "Attempt an ended group's failed items again, in a new round")
    @PostMapping("/retry-failed")
    @Needs(Scope.SUBMIT)
    TaskGroup retryFailed(Caller caller, @PathVariable String id) {
        TaskGroup group = restartable(caller, id);
        return control.retryFailed(group.key(), partitionings.fresh().partitionOf(group.id()));
    }

    @Operation(summary = "Rename a group, change its priority, or move its start; a null startAt starts it now")
    @PatchMapping
    @Needs(Scope.SUBMIT)
    TaskGroup edit(Caller caller, @PathVariable String id, @RequestBody GroupEdit edit) {
        return control.edit((edit.startAtGiven ? startable(caller, id) : groups.require(caller, id)).key(), edit);
    }

    private TaskGroup restartable(Caller caller, String id) {
        TaskGroup group = startable(caller, id);
        accounts.follow(group, actions.require(group.owner(), group.action()));
        return group;
    }

    /** Setting items going again takes the same rights as submitting them. */
    private TaskGroup startable(Caller caller, String id) {
        TaskGroup group = groups.require(caller, id);
        actions.require(group.owner(), group.action())
                .handler()
                .requiredScopes()
                .forEach(caller::require);
        return group;
    }
}
