package dev.sluice.bulk.lifecycle;

import dev.sluice.bulk.execution.Ending;
import dev.sluice.bulk.execution.ExecutionLedger;
import dev.sluice.bulk.execution.QuickExecutions;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.group.TaskGroupStatus;
import dev.sluice.bulk.group.TaskGroups;
import dev.sluice.bulk.item.OutcomeStore;
import dev.sluice.bulk.item.Tally;
import dev.sluice.bulk.slice.Slice;
import dev.sluice.bulk.slice.Slices;
import dev.sluice.core.outbox.Outbox;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.WireNames;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.core.SqlParameterValue;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Ends a round, with its execution and its webhook in the same transaction. */
@Component
public class GroupClosing {

    private static final Logger log = LoggerFactory.getLogger(GroupClosing.class);

    private final TaskGroups groups;
    private final OutcomeStore outcomes;
    private final Slices slices;
    private final ExecutionLedger ledger;
    private final QuickExecutions quickExecutions;
    private final Outbox outbox;
    private final OwnQueues ownQueues;

    GroupClosing(
            TaskGroups groups,
            OutcomeStore outcomes,
            Slices slices,
            ExecutionLedger ledger,
            QuickExecutions quickExecutions,
            Outbox outbox,
            OwnQueues ownQueues) {
        this.groups = groups;
        this.outcomes = outcomes;
        this.slices = slices;
        this.ledger = ledger;
        this.quickExecutions = quickExecutions;
        this.outbox = outbox;
        this.ownQueues = ownQueues;
    }

    /**
     * Brings the results of a paused group up to date, or closes a cancelled one. It does nothing while a slice runs or the
     * action's own queue is busy, and the group's partition then tries again.
     */
    @Transactional
    public void settle(long key) {
        TaskGroup group = groups.lock(key);
        boolean stopped = group.status() == TaskGroupStatus.PAUSED || group.status() == TaskGroupStatus.CANCELLED;
        if (!stopped || group.executing() || group.ended()) {
            return;
        }
        Optional<Tally> settled = ownQueues.settle(group);
        if (settled.isEmpty()) {
            return;
        }
        count(group, settled.get());
        if (group.status() == TaskGroupStatus.PAUSED) {
            ledger.interrupt(group, Ending.PAUSED);
        } else {
            closeCancelled(key);
        }
    }

    /** For its tenant. A load that has not ended must not pass for a whole one. */
    @Transactional
    public TaskGroup close(long key) {
        TaskGroup group = groups.lock(key);
        if (group.open() && group.loads()) {
            throw Problem.conflict(
                    "The group closes by itself once all its items are loaded. To end it sooner, cancel it.");
        }
        return takeNoMore(key, null);
    }

    /** Lets an open group end, and ends one that has no item left. {@code reason} is null if its tenant asked. */
    @Transactional
    public TaskGroup takeNoMore(long key, TaskGroup.@Nullable ClosedReason reason) {
        TaskGroup group = groups.lock(key);
        if (!group.open()) {
            return group;
        }
        groups.changedBy(
                "UPDATE task_groups g SET open = false, closed_reason = ? WHERE key = ?",
                new SqlParameterValue(Types.VARCHAR, reason == null ? null : WireNames.of(reason)),
                key);
        if (group.pending() == 0 && !group.executing() && group.status() != TaskGroupStatus.CANCELLED) {
            completed(
                    groups.changedBy(
                            "UPDATE task_groups g SET status = 'completed', pause_reason = NULL, finished_at = now() WHERE key = ?",
                            key),
                    Map.of());
        }
        return groups.byKey(key);
    }

    /** Whether {@link #settle} is yet to add to the execution, and so will end it. */
    boolean hasLastWord(TaskGroup group, Ending ending) {
        return ending == Ending.CANCELLED || (ending == Ending.PAUSED && ownQueues.exists(group));
    }

    /** For groups whose rows have just become completed. {@code lastSlices} are removed, but their steps have not ended. */
    void completed(List<TaskGroup> completed, Map<Long, List<Slice>> lastSlices) {
        List<QuickExecutions.Run> quick = new ArrayList<>();
        for (TaskGroup group : completed) {
            lastSlices.getOrDefault(group.key(), List.of()).stream()
                    .filter(slice -> slice.stepId() == null)
                    .forEach(slice -> quick.add(new QuickExecutions.Run(group, slice)));
        }
        Set<Long> recorded = quickExecutions.record(quick);
        for (TaskGroup group : completed) {
            if (!recorded.contains(group.key())) {
                lastSlices
                        .getOrDefault(group.key(), List.of())
                        .forEach(slice -> ledger.endStep(group, slice, Ending.COMPLETED));
                ledger.close(group, Ending.COMPLETED);
                slices.removeAll(group.key());
            }
        }
        publish(completed);
    }

    private void count(TaskGroup group, Tally settled) {
        if (settled.equals(Tally.NONE)) {
            return;
        }
        groups.changedBy(
                "UPDATE task_groups g SET succeeded = succeeded + ?, failed = failed + ? WHERE key = ?",
                settled.succeeded(),
                settled.failed(),
                group.key());
        ledger.recordSettled(group, settled.succeeded(), settled.failed());
    }

    private void closeCancelled(long key) {
        outcomes.cancelPending(key);
        slices.removeAll(key);
        List<TaskGroup> closed = groups.changedBy(
                "UPDATE task_groups g SET cancelled = total - succeeded - failed, open = false, finished_at = now() WHERE key = ?",
                key);
        ledger.close(closed.get(0), Ending.CANCELLED);
        publish(closed);
    }

    private void publish(List<TaskGroup> ended) {
        outbox.publish(ended.stream()
                .map(group -> new Outbox.Event(group.tenantId(), "task_group.finished", group))
                .toList());
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void afterCommit() {
                ended.forEach(group -> GroupLog.about(group, log.atInfo())
                        .log("Task group {} ended as {}", group.id(), WireNames.of(group.status())));
            }
        });
    }
}
