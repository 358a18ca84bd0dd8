package dev.sluice.bulk.scaling;

import dev.sluice.bulk.partition.Partitioning;
import dev.sluice.bulk.queue.PartitionLoad;
import dev.sluice.core.wire.Durations;
import java.time.Duration;
import java.util.Optional;

/**
 * Grows fast and shrinks slowly, so that a second burst finds the pool still warm. It halves only a pool that would still
 * have spare workers afterwards, so one decision never causes its opposite.
 */
record ScalingPolicy(Partitioning bounds, Duration shrinkAfter) {

    /** Waiting jobs for each worker, above which a busy pool is too small. */
    static final double DEPTH_THRESHOLD = 4;

    static final int BREACHES = 2;

    /** The share of a pool that may be busy while it still counts as calm. */
    static final double CALM = 0.4;

    /** What the policy remembers of a pool of one size. */
    record Trend(int workers, int breaches, long calmSince) {

        static final Trend NONE = new Trend(0, 0, 0);
    }

    record Decision(int workers, String reason) {}

    /** Folds in a report that has not been seen before. */
    Trend observe(Trend trend, PartitionLoad load) {
        Trend known = trend.workers() == load.workers() ? trend : new Trend(load.workers(), 0, load.at());
        boolean breach = load.busy() >= load.workers() && load.perWorkerQueueDepth() > DEPTH_THRESHOLD;
        boolean calm = load.busy() <= load.workers() * CALM;
        return new Trend(load.workers(), breach ? known.breaches() + 1 : 0, calm ? known.calmSince() : load.at());
    }

    Optional<Decision> decide(Trend trend, PartitionLoad load) {
        int workers = load.workers();
        if (trend.breaches() >= BREACHES && workers < bounds.maxWorkers()) {
            String reason = Math.round(load.perWorkerQueueDepth()) + " jobs were waiting for each worker";
            return Optional.of(new Decision(bounds.clamp(2 * workers), reason));
        }
        if (load.at() - trend.calmSince() >= shrinkAfter.toMillis() && workers > bounds.minWorkers()) {
            String reason = "most workers were idle for " + Durations.format(shrinkAfter);
            return Optional.of(new Decision(bounds.clamp((workers + 1) / 2), reason));
        }
        return Optional.empty();
    }
}
