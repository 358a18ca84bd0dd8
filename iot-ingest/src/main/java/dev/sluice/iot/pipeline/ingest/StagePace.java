package dev.sluice.iot.pipeline.ingest;

import java.time.Duration;

/**
 * When a stage reads, and which passes it commits. While values flood in, a stage that can cover several passes with one
 * commit reads more often, but commits no later than a quiet one.
 */
final class StagePace {

    /** A pass of this size begins a busy spell. About 4,000 values. */
    static final int BUSY_BYTES = 80 * 1024;

    private static final Duration BUSY_PACE = Duration.ofMillis(250);
    private static final Duration LULL_THAT_ENDS_A_SPELL = Duration.ofSeconds(2);
    private static final Duration LEAST_BETWEEN_BUSY_COMMITS = Duration.ofSeconds(1);

    private final PipelineStage stage;
    private final long readAheadNanos;
    private long lastCommit;
    private long busyUntil;
    private boolean busy;
    private int uncommitted;

    StagePace(PipelineStage stage, long nowNanos) {
        this.stage = stage;
        this.readAheadNanos =
                Math.max(stage.pace().toNanos(), LEAST_BETWEEN_BUSY_COMMITS.toNanos()) - BUSY_PACE.toNanos();
        this.lastCommit = nowNanos;
        this.busyUntil = nowNanos;
    }

    /**
     * Notes a pass, and returns whether its commit is left to a later one.
     *
     * @param behind whether the stream has more
     */
    boolean continues(long startedNanos, int bytes, boolean behind) {
        if (behind || bytes >= BUSY_BYTES) {
            busyUntil = startedNanos + LULL_THAT_ENDS_A_SPELL.toNanos();
        }
        busy = stage.mostPassesInACommit() > 1 && startedNanos - busyUntil < 0;
        boolean hasWork = bytes > 0 || uncommitted > 0;
        boolean inTime = behind || startedNanos - lastCommit < readAheadNanos;
        boolean continues = busy && hasWork && inTime && uncommitted + 1 < stage.mostPassesInACommit();
        uncommitted = continues ? uncommitted + 1 : 0;
        lastCommit = continues ? lastCommit : startedNanos;
        return continues;
    }

    /** A read must not wait for new entries while others wait for their commit. */
    boolean mayBlock() {
        return uncommitted == 0;
    }

    /** The least time from the start of the last pass to the next. */
    Duration interval() {
        return busy ? BUSY_PACE : stage.pace();
    }
}
