package dev.sluice.bulk.queue;

/**
 * A partition as its dispatcher last saw it. Counts are of jobs.
 *
 * @param at epoch milliseconds on the dispatcher's clock
 * @param busy the most workers that were busy at once since the previous report
 * @param waiting work that only lacks a worker, whether or not it has reached the ready queue
 */
public record PartitionLoad(long at, int workers, int busy, long ready, long delayed, long inFlight, long waiting) {

    public static final PartitionLoad NONE = new PartitionLoad(0, 0, 0, 0, 0, 0, 0);

    /** Whether there is no work, and no worker to give up. */
    public boolean restsAt(int minWorkers) {
        return workers == minWorkers && busy + ready + delayed + inFlight + waiting == 0;
    }

    public double perWorkerQueueDepth() {
        return workers == 0 ? 0 : Math.round(100.0 * waiting / workers) / 100.0;
    }
}
