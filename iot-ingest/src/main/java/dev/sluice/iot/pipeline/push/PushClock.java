package dev.sluice.iot.pipeline.push;

import dev.sluice.iot.device.PointId;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.LongSupplier;

/**
 * Times the values that come without one. Two pushes in one millisecond would otherwise give a point the same time
 * twice, and the second value would be dropped as a repeat.
 */
public final class PushClock {

    /** Points that share a slot only nudge each other by a millisecond. */
    private static final int SLOTS = 1 << 17;

    private static final long LONGEST_LEAD = Duration.ofMinutes(1).toMillis();

    private final AtomicLongArray lastGiven = new AtomicLongArray(SLOTS);

    private final LongSupplier clock;

    /** {@code clock} is the one that the times given to {@link #stamp} come from. */
    public PushClock(LongSupplier clock) {
        this.clock = clock;
    }

    public long stamp(PointId point, long now) {
        return lastGiven.updateAndGet(
                Math.floorMod(point.value(), SLOTS), last -> last < now || wasSetBackFrom(last) ? now : last + 1);
    }

    private boolean wasSetBackFrom(long given) {
        return given - clock.getAsLong() > LONGEST_LEAD;
    }
}
