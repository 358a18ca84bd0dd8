package dev.sluice.bulk.lifecycle;

import dev.sluice.bulk.execution.ExecutionLedger;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.group.TaskGroups;
import dev.sluice.bulk.group.Waiting;
import dev.sluice.bulk.item.ItemRange;
import dev.sluice.bulk.item.ItemStore;
import dev.sluice.bulk.partition.Partitionings;
import dev.sluice.bulk.slice.Slice;
import dev.sluice.bulk.slice.Slices;
import dev.sluice.core.lease.Lease;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Gives slices to a partition. Each method is one transaction, so a crash leaves no half a start. */
@Component
@ConditionalOnRole(Role.WORKER)
public class SliceStarts {

    public record Taken(TaskGroup group, Slice slice) {}

    private static final String START = """
            UPDATE task_groups g SET executing = true, status = 'running', started_at = coalesce(started_at, now())
            WHERE\s""";

    /** With a plain {@code =}, the planner may scan the index of lines, which a burst fills before statistics show it. */
    static final String TAKE_SMALL = """
            WITH chosen AS (
                SELECT key, total, partition FROM task_groups WHERE key = ANY (?::bigint[]) AND waits_for IS NOT DISTINCT FROM ? ORDER BY key FOR NO KEY UPDATE),
            sliced AS (
                INSERT INTO task_slices SELECT key, 0, total, partition, now() FROM chosen
                ON CONFLICT (group_key, first_index) DO UPDATE SET (partition, started_at) = (excluded.partition, now()))
            """ + START + "key IN (SELECT key FROM chosen)";

    private final FencedTransactions fenced;
    private final TaskGroups groups;
    private final Slices slices;
    private final ItemStore items;
    private final ExecutionLedger ledger;
    private final OwnQueues ownQueues;

    SliceStarts(
            FencedTransactions fenced,
            TaskGroups groups,
            Slices slices,
            ItemStore items,
            ExecutionLedger ledger,
            OwnQueues ownQueues) {
        this.fenced = fenced;
        this.groups = groups;
        this.slices = slices;
        this.items = items;
        this.ledger = ledger;
        this.ownQueues = ownQueues;
    }

    /** Queues those of the groups whose start time has come. */
    public void queueDue(Collection<Long> keys) {
        if (!keys.isEmpty()) {
            groups.changedBy(
                    """
                UPDATE task_groups g SET status = 'queued' WHERE key IN (
                    SELECT key FROM task_groups WHERE key = ANY (?::bigint[]) AND status = 'scheduled' AND start_at <= now()
                    ORDER BY key FOR NO KEY UPDATE)""", (Object) keys.stream().mapToLong(Long::longValue).toArray());
        }
    }

    /** Takes groups out of their lines until these times, or with null puts them back. */
    public void awaitWindows(Map<Long, @Nullable Instant> openings) {
        if (!openings.isEmpty()) {
            groups.changedBy(
                    """
                    UPDATE task_groups g SET window_opens_at = opens FROM unnest(?::bigint[], ?::timestamptz[]) AS waiting (id, opens)
                    WHERE key = waiting.id AND key IN (SELECT key FROM task_groups WHERE key = ANY (?::bigint[]) ORDER BY key FOR NO KEY UPDATE)""",
                    openings.keySet().stream().mapToLong(Long::longValue).toArray(),
                    openings.values().stream()
                            .map(time -> Objects.toString(time, null))
                            .toArray(String[]::new),
                    openings.keySet().stream().mapToLong(Long::longValue).toArray());
        }
    }

    /**
     * Starts small groups whose actions have no queue of their own, each as one slice with no step yet. It leaves out those
     * that were stopped meanwhile.
     */
    public List<TaskGroup> takeSmall(Lease lease, Collection<Long> keys) {
        int partition = Partitionings.partitionOf(lease);
        long[] chosen = keys.stream().mapToLong(Long::longValue).toArray();
        return fenced.get(lease, () -> groups.changedBy(TAKE_SMALL, chosen, partition));
    }

    /**
     * Takes the front of the group's first free range.
     *
     * @param acceptable is asked about the group as it stands under its lock
     * @param size gives the slice's size from the number of free items
     */
    public Optional<Taken> take(Lease lease, long key, Predicate<TaskGroup> acceptable, IntUnaryOperator size) {
        return fenced.get(lease, () -> {
            TaskGroup group = groups.lock(key);
            if (!group.status().isRunnable() || !acceptable.test(group)) {
                return Optional.empty();
            }
            List<ItemRange> free = freeRanges(group);
            if (free.isEmpty()) {
                return Optional.empty();
            }
            ItemRange range = free.get(0);
            int freeItems =
                    free.stream().mapToInt(some -> some.end() - some.first()).sum();
            int cut = group.runsWhole()
                    ? range.end()
                    : items.cut(range, ItemStore.Filter.openIn(group.round()), size.applyAsInt(freeItems));
            Slice slice = slices.takeFront(
                    Partitionings.partitionOf(lease), new Slice.Id(key, range.first()), cut, range.end());
            TaskGroup running = group.executing() ? group : start(group);
            slices.setStep(slice.id(), ledger.startStep(running, slice));
            return Optional.of(new Taken(running, slice));
        });
    }

    /** Records the steps of small groups that turn out to run for a while. */
    public void startSteps(Lease lease, Collection<Slice.Id> ids) {
        fenced.run(lease, () -> {
            groups.lockAll(ids.stream().map(Slice.Id::groupKey).toList());
            for (Slice slice : slices.find(Partitionings.partitionOf(lease), ids)) {
                if (slice.stepId() == null) {
                    slices.setStep(slice.id(), ledger.startStep(groups.byKey(slice.groupKey()), slice));
                }
            }
        });
    }

    public void noteWaiting(Lease lease, Collection<Long> keys, @Nullable Waiting reason) {
        fenced.run(lease, () -> slices.noteWaiting(Partitionings.partitionOf(lease), keys, reason));
    }

    private List<ItemRange> freeRanges(TaskGroup group) {
        List<Slice> all = slices.of(group.key());
        if (all.isEmpty() && (!group.grows() || group.round() > 1)) {
            return List.of(new ItemRange(group.key(), 0, group.total()));
        }
        return all.stream()
                .filter(Slice::isFree)
                .map(slice -> new ItemRange(group.key(), slice.first(), slice.end()))
                .toList();
    }

    private TaskGroup start(TaskGroup group) {
        // It may have been held for a paused resource that its action has since left.
        ownQueues.release(group);
        return groups.changedBy(START + "key = ?", group.key()).get(0);
    }
}
