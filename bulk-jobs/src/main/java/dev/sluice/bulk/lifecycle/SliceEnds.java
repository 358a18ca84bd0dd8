package dev.sluice.bulk.lifecycle;

import dev.sluice.bulk.execution.Ending;
import dev.sluice.bulk.execution.ExecutionLedger;
import dev.sluice.bulk.group.GroupSignals;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.group.TaskGroupStatus;
import dev.sluice.bulk.group.TaskGroups;
import dev.sluice.bulk.item.Tally;
import dev.sluice.bulk.slice.Slice;
import dev.sluice.bulk.slice.Slices;
import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/**
 * Counts what a partition's slices have done, and ends them. Whoever ends a group's last slice completes the group. Call it
 * in a {@link FencedTransactions fenced transaction}; repeating a call changes nothing more.
 */
@Component
@ConditionalOnRole(Role.WORKER)
public class SliceEnds {

    private static final Logger log = LoggerFactory.getLogger(SliceEnds.class);

    /** With {@code IS NULL}, the planner may scan the index of open groups, which a burst fills before statistics show it. */
    static final String ADD_OUTCOMES = """
            UPDATE task_groups g SET (succeeded, failed, executing, status, finished_at) = (
              SELECT g.succeeded + more.succeeded, g.failed + more.failed, runs,
                     CASE WHEN NOT complete THEN g.status WHEN g.cancelled > 0 THEN 'cancelled' ELSE 'completed' END, CASE WHEN complete THEN now() END
              FROM (SELECT EXISTS (SELECT FROM task_slices WHERE group_key = g.key AND partition IS NOT NULL) AS runs OFFSET 0) s,
              LATERAL (SELECT NOT runs AND NOT g.open AND g.status <> 'cancelled'
                              AND g.succeeded + more.succeeded + g.failed + more.failed + g.cancelled = g.total AS complete) c)
            FROM unnest(?::bigint[], ?::int[], ?::int[]) more (key, succeeded, failed)
            WHERE g.key = more.key AND num_nulls(g.finished_at) = 1""";

    private final TaskGroups groups;
    private final Slices slices;
    private final ExecutionLedger ledger;
    private final GroupClosing closing;
    private final GroupSignals signals;

    SliceEnds(TaskGroups groups, Slices slices, ExecutionLedger ledger, GroupClosing closing, GroupSignals signals) {
        this.groups = groups;
        this.slices = slices;
        this.ledger = ledger;
        this.closing = closing;
        this.signals = signals;
    }

    /**
     * Adds outcomes that were stored in this transaction to the counts, and ends the slices that have no open item left.
     *
     * @param ended by group, and for every group that the other arguments name
     * @return those groups, as they now stand
     */
    public List<TaskGroup> count(int partition, Map<Long, Tally> ended, List<Slice.Progress> progress) {
        groups.lockAll(ended.keySet());
        Map<Long, List<Slice>> removed = byGroup(slices.count(partition, progress));
        List<TaskGroup> now = update(ended);
        closing.completed(now.stream().filter(TaskGroup::ended).toList(), removed);
        for (TaskGroup group : now) {
            List<Slice> its = removed.getOrDefault(group.key(), List.of());
            if (!group.ended() && !its.isEmpty()) {
                its.forEach(slice -> ledger.endStep(group, slice, Ending.COMPLETED));
                pauseIfNoJobWasFound(group, its.get(0));
                endExecutionIfPaused(group);
            }
        }
        return now;
    }

    /** Frees slices whose calls have all been committed, for a pause, a cancel or a handover. */
    public void stop(int partition, List<Slice.Id> ids) {
        free(partition, ids, SliceEnds::whyStopped);
    }

    /** Frees what an earlier owner of the partition held, and what this one took without learning that it had. */
    public void recover(int partition, Set<Slice.Id> held) {
        List<Slice.Id> lost = slices.on(partition).stream()
                .map(Slice::id)
                .filter(id -> !held.contains(id))
                .toList();
        free(partition, lost, group -> Ending.LOST);
    }

    private void free(int partition, List<Slice.Id> ids, Function<TaskGroup, Ending> why) {
        Set<Long> keys = ids.stream().map(Slice.Id::groupKey).collect(Collectors.toSet());
        if (keys.isEmpty()) {
            return;
        }
        groups.lockAll(keys);
        Map<Long, List<Slice>> freed = byGroup(slices.free(partition, ids));
        List<TaskGroup> now = update(keys.stream().collect(Collectors.toMap(key -> key, key -> Tally.NONE)));
        for (TaskGroup group : now) {
            Ending ending = why.apply(group);
            freed.getOrDefault(group.key(), List.of()).forEach(slice -> ledger.endStep(group, slice, ending));
            if (!group.executing() && !group.ended() && !closing.hasLastWord(group, ending)) {
                ledger.interrupt(group, ending);
            }
        }
        closing.completed(now.stream().filter(TaskGroup::ended).toList(), Map.of());
        // Other partitions may take what was freed.
        signals.changed(keys);
    }

    /** Groups that had ended before are left out. */
    private List<TaskGroup> update(Map<Long, Tally> ended) {
        return groups.changedBy(
                ADD_OUTCOMES,
                ended.keySet().stream().mapToLong(Long::longValue).toArray(),
                ended.values().stream().mapToInt(Tally::succeeded).toArray(),
                ended.values().stream().mapToInt(Tally::failed).toArray());
    }

    /** Only damaged data can cause this, and the group would otherwise start again and again. */
    private void pauseIfNoJobWasFound(TaskGroup group, Slice slice) {
        boolean whole = !group.grows() && slice.first() == 0 && slice.end() == group.total();
        if (whole && slice.read() == 0 && group.status().isRunnable()) {
            GroupLog.about(group, log.atError())
                    .log(
                            "Task group {} was paused: {} items are pending, but no job was found for them",
                            group.id(),
                            group.pending());
            groups.changedBy("UPDATE task_groups g SET status = 'paused' WHERE key = ?", group.key());
            ledger.interrupt(group, Ending.NO_JOBS);
        }
    }

    private void endExecutionIfPaused(TaskGroup group) {
        boolean paused = group.status() == TaskGroupStatus.PAUSED && !group.executing();
        if (paused && !closing.hasLastWord(group, Ending.PAUSED)) {
            ledger.interrupt(group, Ending.PAUSED);
        }
    }

    private static Ending whyStopped(TaskGroup group) {
        return switch (group.status()) {
            case PAUSED -> Ending.PAUSED;
            case CANCELLED -> Ending.CANCELLED;
            default -> group.isInWindowAt(InstallationTime.now()) ? Ending.HANDED_OVER : Ending.OUTSIDE_WINDOW;
        };
    }

    private static Map<Long, List<Slice>> byGroup(List<Slice> some) {
        return some.stream().collect(Collectors.groupingBy(Slice::groupKey));
    }
}
