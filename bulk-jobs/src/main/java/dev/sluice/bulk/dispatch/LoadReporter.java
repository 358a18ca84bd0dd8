package dev.sluice.bulk.dispatch;

import dev.sluice.bulk.partition.Partitioning;
import dev.sluice.bulk.queue.JobQueue;
import dev.sluice.bulk.queue.PartitionLoad;
import dev.sluice.bulk.queue.Resize;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Publishes a partition's load, and sizes its pool as the coordinator commands and the partitioning allows. */
final class LoadReporter {

    private static final long EVERY_MILLIS = 500;
    private static final long AT_REST_MILLIS = 2500;
    private static final long SAMPLE_EVERY_MILLIS = 5000;

    private final JobQueue queue;
    private final StepExecutor executor;
    private final Supplier<Partitioning> partitioning;
    private final BooleanSupplier machineIsBusy;
    private volatile PartitionLoad latest = PartitionLoad.NONE;
    private long reportedAt;
    private long nextSampleAt;
    private long leaderEpoch;
    private boolean restored;

    LoadReporter(
            JobQueue queue, StepExecutor executor, Supplier<Partitioning> partitioning, BooleanSupplier machineIsBusy) {
        this.machineIsBusy = machineIsBusy;
        this.queue = queue;
        this.executor = executor;
        this.partitioning = partitioning;
    }

    /** Takes up the pool's size where the previous owner left it. */
    void restoreOnce() {
        if (!restored) {
            resize(queue.checkpointedWorkers().orElse(0));
            restored = true;
        }
    }

    void resizeWithinBounds() {
        resize(executor.workers());
    }

    void reportIfDue(ActiveGroups groups, boolean claiming, long now) {
        if (now < nextAt(groups)) {
            return;
        }
        reportedAt = now;
        boolean sample = now >= nextSampleAt;
        nextSampleAt = sample ? now + SAMPLE_EVERY_MILLIS : nextSampleAt;
        latest = measure(groups, claiming, now);
        for (Resize command : queue.report(latest, sample)) {
            if (command.epoch() >= leaderEpoch) {
                leaderEpoch = command.epoch();
                resize(command.workers());
            }
        }
    }

    long nextAt(ActiveGroups groups) {
        boolean atRest =
                groups.feeds().isEmpty() && latest.restsAt(partitioning.get().minWorkers());
        return reportedAt + (atRest ? AT_REST_MILLIS : EVERY_MILLIS);
    }

    PartitionLoad latest() {
        return latest;
    }

    private void resize(int workers) {
        executor.resize(partitioning.get().clamp(workers));
    }

    private PartitionLoad measure(ActiveGroups groups, boolean claiming, long now) {
        long ready = 0;
        long delayed = 0;
        long inFlight = 0;
        long waiting = 0;
        for (GroupFeed feed : groups.feeds()) {
            ready += feed.ready();
            delayed += feed.delayed();
            inFlight += feed.held();
            long lackingWorkers = feed.assess(groups.heldBy(feed, now));
            waiting += lackingWorkers > 0 && lacksOnlyProcessor(groups.resourceOf(feed), now) ? 0 : lackingWorkers;
        }
        return new PartitionLoad(
                now, executor.workers(), executor.takePeakBusy(), ready, delayed, inFlight, claiming ? waiting : 0);
    }

    /** More workers would then only queue for a core, ahead of the node's other work. */
    private boolean lacksOnlyProcessor(ResourceState resource, long now) {
        return resource.lastQuickCallAt >= now - EVERY_MILLIS && machineIsBusy.getAsBoolean();
    }
}
