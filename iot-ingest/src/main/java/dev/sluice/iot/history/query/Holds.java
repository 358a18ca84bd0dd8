package dev.sluice.iot.history.query;

import java.time.Duration;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Decides how long each value held: until the next one, unless the point fell silent in between. */
final class Holds {
    private static final long NONE = -1;
    private static final int SILENT_AFTER_STEPS = 5;
    private static final long USUAL_STEP_IF_UNKNOWN = Duration.ofHours(1).toMillis();

    /**
     * @param millis a gap up to this is never a silence
     * @param fixed whether every longer one is. Otherwise the steps around it decide
     */
    record MaxGap(long millis, boolean fixed) {}

    interface Listener {
        void held(long from, long to, double value);
    }

    private record Gap(long from, long length, double value, long stepBefore, long stepBeforeThat) {}

    private final MaxGap maxGap;
    private final Listener listener;
    private long at = NONE;
    private double value;
    private long step = NONE;
    private long stepBefore = NONE;
    private @Nullable Gap undecided;

    Holds(MaxGap maxGap, Listener listener) {
        this.maxGap = maxGap;
        this.listener = listener;
    }

    /** NaN is a sample that ends the one before it and has no value itself. */
    void add(long time, double number) {
        if (at != NONE) {
            long gap = time - at;
            decide(gap);
            take(gap);
            stepBefore = step;
            step = gap;
        }
        at = time;
        value = number;
    }

    /** The caller accounts for the time until the next sample. */
    void skip() {
        at = NONE;
    }

    void finish(long now) {
        decide(NONE);
        if (at != NONE && now > at) {
            take(now - at);
            decide(NONE);
        }
    }

    private void take(long gap) {
        if (Double.isNaN(value)) {
            return;
        }
        if (gap <= maxGap.millis() || maxGap.fixed()) {
            listener.held(at, at + Math.min(gap, maxGap.millis()), value);
        } else {
            undecided = new Gap(at, gap, value, step, stepBefore);
        }
    }

    private void decide(long stepAfter) {
        Gap gap = undecided;
        if (gap == null) {
            return;
        }
        undecided = null;
        long[] around = LongStream.of(gap.stepBeforeThat(), gap.stepBefore(), stepAfter)
                .filter(known -> known != NONE)
                .sorted()
                .toArray();
        long usual = around.length == 0 ? USUAL_STEP_IF_UNKNOWN : around[(around.length - 1) / 2];
        boolean silent = gap.length() > SILENT_AFTER_STEPS * usual;
        listener.held(gap.from(), gap.from() + (silent ? usual : gap.length()), gap.value());
    }
}
