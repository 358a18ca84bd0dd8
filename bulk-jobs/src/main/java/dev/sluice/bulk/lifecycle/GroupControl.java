package dev.sluice.bulk.lifecycle;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.bulk.catalog.ActionRestricted;
import dev.sluice.bulk.group.GroupLabels;
import dev.sluice.bulk.group.GroupSignals;
import dev.sluice.bulk.group.PendingQuota;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.group.TaskGroupStatus;
import dev.sluice.bulk.group.TaskGroups;
import dev.sluice.bulk.group.WaitingReason;
import dev.sluice.bulk.item.OutcomeStore;
import dev.sluice.bulk.slice.Slices;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.outbox.Outbox;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.WireNames;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.context.event.EventListener;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/** The changes of status that a tenant or the group itself asks for. Each may be repeated. The partition's owner then acts on them. */
@Component
@Transactional
public class GroupControl {

    private final JdbcClient jdbc;
    private final TaskGroups groups;
    private final GroupClosing closing;
    private final OutcomeStore outcomes;
    private final Slices slices;
    private final PendingQuota quota;
    private final GroupSignals signals;
    private final OwnQueues ownQueues;
    private final Outbox outbox;

    GroupControl(
            JdbcClient jdbc,
            TaskGroups groups,
            GroupClosing closing,
            OutcomeStore outcomes,
            Slices slices,
            PendingQuota quota,
            GroupSignals signals,
            OwnQueues ownQueues,
            Outbox outbox) {
        this.outbox = outbox;
        this.jdbc = jdbc;
        this.groups = groups;
        this.closing = closing;
        this.outcomes = outcomes;
        this.slices = slices;
        this.quota = quota;
        this.signals = signals;
        this.ownQueues = ownQueues;
    }

    TaskGroup pause(long key) {
        TaskGroup group = lockOpen(key, "paused");
        return group.status() == TaskGroupStatus.PAUSED ? group : stop(group, TaskGroupStatus.PAUSED);
    }

    /** Its tenant is told, since nobody asked for this. It does nothing to a group that has stopped or ended. */
    public void pauseItself(long key, WaitingReason reason) {
        TaskGroup group = groups.lock(key);
        if (group.status().isRunnable() || group.status() == TaskGroupStatus.SCHEDULED) {
            stop(group, TaskGroupStatus.PAUSED);
            List<TaskGroup> paused = groups.changedBy(
                    "UPDATE task_groups g SET pause_reason = ? WHERE key = ?", WireNames.of(reason), key);
            outbox.publish(group.tenantId(), "task_group.paused", paused.get(0));
        }
    }

    /** Keeps failures from counting toward {@code pauseAtFailures}. */
    public void excuse(long key, int failures) {
        jdbc.sql("UPDATE task_groups SET excused_failures = excused_failures + ? WHERE key = ?")
                .params(failures, key)
                .update();
    }

    /** A tenant that has lost an action must stop calling its target. Resuming is refused until it has it back. */
    @EventListener
    void pauseGroupsOfOthers(ActionRestricted restricted) {
        groups.lockOpenOfOthers(restricted.action(), restricted.tenants())
                .forEach(group -> stop(group, TaskGroupStatus.PAUSED));
        // These must not go on by themselves when their credentials are saved.
        jdbc.sql(
                        "UPDATE task_groups SET pause_reason = NULL WHERE action = ? AND finished_at IS NULL AND pause_reason = 'credentials-refused' AND tenant_id NOT IN (SELECT id FROM tenants WHERE name = ANY (?))")
                .param(restricted.action())
                .param(restricted.tenants().toArray(String[]::new))
                .update();
    }

    TaskGroup resume(long key) {
        TaskGroup group = lockOpen(key, "resumed");
        if (group.status() != TaskGroupStatus.PAUSED) {
            return group;
        }
        if (group.failuresLeft() <= 0) {
            jdbc.sql("UPDATE task_groups SET excused_failures = failed, allowance = allowance + 1 WHERE key = ?")
                    .param(key)
                    .update();
        }
        Instant startAt = group.startAt();
        if (startAt != null && startAt.isAfter(InstallationTime.now())) {
            return set(group, TaskGroupStatus.SCHEDULED);
        }
        return set(
                group,
                group.executing() && group.startedAt() != null ? TaskGroupStatus.RUNNING : TaskGroupStatus.QUEUED);
    }

    public TaskGroup cancel(long key) {
        TaskGroup group = groups.lock(key);
        if (group.status() == TaskGroupStatus.CANCELLED) {
            return group;
        }
        TaskGroup cancelled = stop(lockOpen(key, "cancelled"), TaskGroupStatus.CANCELLED);
        var earlier = new ArrayDeque<>(List.of(group.id()));
        while (!earlier.isEmpty()) {
            groups.lockFollowers(earlier.remove())
                    .forEach(follower -> earlier.add(
                            stop(follower, TaskGroupStatus.CANCELLED).id()));
        }
        return cancelled;
    }

    /** Their calls stop at once. Their partitions close them, since there may be many. */
    public void cancelAllOf(TenantId tenant) {
        groups.lockOpenInPages(tenant)
                .forEach(page -> groups.changedBy(
                                "UPDATE task_groups g SET status = 'cancelled', pause_reason = NULL WHERE key = ANY (?::bigint[])",
                                (Object) page.stream().mapToLong(TaskGroup::key).toArray())
                        .forEach(ownQueues::hold));
    }

    TaskGroup edit(long key, GroupEdit edit) {
        TaskGroup group = edit.priority == null && !edit.startAtGiven
                ? groups.lock(key)
                : lockOpen(key, "moved or given another priority");
        jdbc.sql("UPDATE task_groups SET name = ?, priority = ? WHERE key = ?")
                .params(Arrays.asList(
                        edit.nameGiven ? GroupLabels.check("name", edit.name) : group.name(),
                        requireNonNullElse(edit.priority, group.priority()).weight(),
                        key))
                .update();
        if (edit.startAtGiven) {
            move(group, edit.startAt);
        }
        signals.changed(List.of(key));
        return groups.byKey(key);
    }

    /** A second request to start it now finds it started, and changes nothing. */
    private void move(TaskGroup group, @Nullable Instant startAt) {
        boolean later = startAt != null && startAt.isAfter(InstallationTime.now());
        if (group.startedAt() != null || group.round() > 1) {
            if (later) {
                throw Problem.conflict("The group has started, so it can't be moved. Pause it instead.");
            }
            return;
        }
        jdbc.sql("""
                        UPDATE task_groups SET start_at = :start::timestamptz,
                            due_at = CASE WHEN :later THEN :start::timestamptz WHEN due_at > now() THEN now() ELSE due_at END
                        WHERE key = :key""")
                .param("start", Objects.toString(startAt, null))
                .param("later", later)
                .param("key", group.key())
                .update();
        if (group.status() != TaskGroupStatus.PAUSED) {
            set(group, later ? TaskGroupStatus.SCHEDULED : TaskGroupStatus.QUEUED);
        }
    }

    /** The new round goes to {@code partition}. */
    TaskGroup retryFailed(long key, int partition) {
        TaskGroup group = groups.lock(key);
        if (!group.ended()) {
            throw Problem.conflict("The group has not ended. Wait for it, or cancel it first.");
        }
        int reopened = outcomes.reopenFailed(key);
        if (reopened == 0) {
            return group;
        }
        slices.removeAll(key);
        jdbc.sql("""
                        UPDATE task_groups SET round = round + 1, failed = invalid, excused_failures = invalid, started_at = NULL, finished_at = NULL,
                            executing = false, partition = ?
                        WHERE key = ?""").params(partition, key).update();
        quota.check(group.tenantId());
        return set(groups.byKey(key), TaskGroupStatus.QUEUED);
    }

    private TaskGroup lockOpen(long key, String verb) {
        TaskGroup group = groups.lock(key);
        if (group.status() == TaskGroupStatus.COMPLETED || group.status() == TaskGroupStatus.CANCELLED) {
            throw Problem.conflict("The group is " + WireNames.of(group.status()) + ", so it can't be " + verb + ".");
        }
        return group;
    }

    private TaskGroup stop(TaskGroup group, TaskGroupStatus status) {
        set(group, status);
        closing.settle(group.key());
        return groups.byKey(group.key());
    }

    private TaskGroup set(TaskGroup group, TaskGroupStatus status) {
        jdbc.sql("UPDATE task_groups SET status = ?, pause_reason = NULL WHERE key = ?")
                .params(WireNames.of(status), group.key())
                .update();
        if (status == TaskGroupStatus.PAUSED || status == TaskGroupStatus.CANCELLED) {
            ownQueues.hold(group);
        } else {
            ownQueues.release(group);
        }
        signals.changed(List.of(group.key()));
        return groups.byKey(group.key());
    }
}
