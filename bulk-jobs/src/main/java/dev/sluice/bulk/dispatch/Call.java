package dev.sluice.bulk.dispatch;

import dev.sluice.bulk.item.Job;
import org.jspecify.annotations.Nullable;

/** A claimed job on its way through the step executor. A probe is one that was claimed while its target was down. */
final class Call {

    final Bay bay;
    final Lane lane;
    final Job job;
    final boolean probe;

    // These are guarded by the step executor.
    long sequence;
    long startedNanos;
    boolean stuck;

    /** Set while an action runs on a worker, to cut it short. */
    volatile @Nullable Runnable onTimeout;

    volatile long timeoutNanos = Long.MAX_VALUE;

    Call(Bay bay, Lane lane, Job job, boolean probe) {
        this.bay = bay;
        this.lane = lane;
        this.job = job;
        this.probe = probe;
    }

    /** Not certain: a probe that failed leaves no trace in its job. */
    boolean seemsFirstAttempt() {
        return lane.group.round() == 1 && job.attempts() == 0 && job.deferredSince() == 0;
    }
}
