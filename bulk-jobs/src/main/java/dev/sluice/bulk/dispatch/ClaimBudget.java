package dev.sluice.bulk.dispatch;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;

/**
 * What the step executor could take at one moment: a job for each free worker, and what the pool will start within
 * {@link #PREFETCH_MILLIS}. Planning a claim spends it.
 */
final class ClaimBudget {

    static final double PREFETCH_MILLIS = 50;
    static final int MAX_PREFETCH = 512;

    /** One resource's part. */
    static final class Share {
        final int stuck;

        /** Workers that are not running a call of this resource. */
        final int idleWorkers;

        /** The worker time that a job is charged. */
        final double cost;

        private final double prefetchCost;
        private int spare;

        private Share(int stuck, int idleWorkers, double cost, double prefetchCost, int spare) {
            this.stuck = stuck;
            this.idleWorkers = idleWorkers;
            this.cost = cost;
            this.prefetchCost = prefetchCost;
            this.spare = spare;
        }

        int spare() {
            return spare;
        }

        void limitTo(int jobs) {
            spare = Math.min(spare, jobs);
        }
    }

    private final int workers;
    private final double budget;
    private final Map<String, Share> shares = new HashMap<>();
    private int freeWorkers;
    private double budgetLeft;

    ClaimBudget(int workers, int freeWorkers) {
        this.workers = workers;
        this.freeWorkers = freeWorkers;
        this.budget = workers * PREFETCH_MILLIS;
        this.budgetLeft = budget;
    }

    /** Call it under the step executor's lock. */
    void add(ResourceState resource) {
        int stuck = resource.stuck;
        int prefetched = resource.prefetched.size();
        int idle = Math.max(0, workers - resource.running);
        // No job costs more than half the budget, or quicker resources could keep a slow one out for ever.
        double prefetchCost = Math.min(Math.max(resource.usualMillis, budget / MAX_PREFETCH), budget / 2);
        int prefetch = 2 * stuck > workers || !resource.allowsPrefetch() ? 0 : (int) (budget / prefetchCost);
        double cost = Math.min(Math.max(resource.usualMillis, 1), StepExecutor.STUCK_MILLIS);
        boolean hasTinyGroup = prefetch > 0 && resource.feeds.stream().anyMatch(GroupFeed::isTiny);
        int spare = idle + prefetch - prefetched + (hasTinyGroup ? GroupFeed.TINY_JOBS : 0);
        shares.put(resource.resourceKey, new Share(stuck, idle, cost, prefetchCost, spare));
        if (stuck == 0) {
            budgetLeft -= prefetched * prefetchCost;
        }
    }

    Share of(String resourceKey) {
        return requireNonNull(shares.get(resourceKey));
    }

    /** False while so much is prefetched that a claim would be a small one. */
    boolean isWorthClaiming() {
        return freeWorkers > 0 || budgetLeft >= budget / 2;
    }

    /** Makes room for a job of a resource that has {@link Share#spare()}; false when the pool is full. */
    boolean take(Share share, double overdraft) {
        if (freeWorkers > share.stuck) {
            freeWorkers--;
        } else if (share.stuck == 0) {
            if (budgetLeft + overdraft < share.prefetchCost) {
                return false;
            }
            budgetLeft -= share.prefetchCost;
        }
        share.spare--;
        return true;
    }
}
