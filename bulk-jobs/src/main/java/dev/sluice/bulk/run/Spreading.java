package dev.sluice.bulk.run;

import dev.sluice.bulk.catalog.Action;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.lifecycle.SliceStarts;
import dev.sluice.bulk.limit.Resources;
import dev.sluice.bulk.partition.Partitioning;
import dev.sluice.bulk.partition.Partitionings;
import dev.sluice.bulk.slice.SliceSizes;
import dev.sluice.core.lease.Lease;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import java.util.Optional;
import java.util.function.Predicate;
import org.springframework.stereotype.Component;

/** Decides which partitions share a large group, and takes their slices. */
@Component
@ConditionalOnRole(Role.WORKER)
class Spreading {

    private final Partitionings partitionings;
    private final Resources resources;
    private final SliceStarts starts;

    Spreading(Partitionings partitionings, Resources resources, SliceStarts starts) {
        this.partitionings = partitionings;
        this.resources = resources;
        this.starts = starts;
    }

    /** An action's own queue keeps an order, and a limit that one pool can fill leaves other partitions nothing to add. */
    int partitionsFor(Action action) {
        Partitioning partitioning = partitionings.current();
        Integer limit = resources.limitsOf(action.resourceKey()).maxConcurrency();
        boolean fitsOnePool = limit != null && limit <= partitioning.minWorkers();
        return fitsOnePool || action.handler().ownQueue().isPresent() ? 1 : partitioning.count();
    }

    boolean mayTake(int partition, int home, Action action) {
        int partitions = partitionsFor(action);
        return partition == home || (partitions > 1 && partition < partitions);
    }

    Optional<SliceStarts.Taken> takeFirst(Lease lease, long key, Action action) {
        return take(lease, key, action, 0, group -> true);
    }

    /** Returns whether there was one. */
    boolean takeNext(Lease lease, GroupRun run) {
        Optional<SliceStarts.Taken> taken =
                take(lease, run.group.key(), run.action, run.itemsTaken(), group -> group.round() == run.group.round());
        taken.ifPresent(
                next -> run.hold(new HeldSlice(next.slice().id(), next.slice().end())));
        return taken.isPresent();
    }

    private Optional<SliceStarts.Taken> take(
            Lease lease, long key, Action action, int had, Predicate<TaskGroup> acceptable) {
        int partition = Partitionings.partitionOf(lease);
        return starts.take(
                lease,
                key,
                acceptable.and(group -> group.orderBy() == null
                        ? mayTake(partition, group.partition(), action)
                        : partition == group.partition()),
                free -> SliceSizes.next(partitionsFor(action), had, free));
    }
}
