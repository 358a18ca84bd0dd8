package dev.sluice.iot.value;

import dev.sluice.core.wire.TextSize;
import dev.sluice.iot.device.PointId;
import org.jspecify.annotations.Nullable;

/**
 * One measurement of one point.
 *
 * @param value a Boolean, a String, a Long, a BigInteger above {@link Long#MAX_VALUE}, a finite Double, or null
 * @param at when it was measured, in milliseconds since the epoch
 */
public record Reading(
        PointId point,
        String name,
        @Nullable Object value,
        long at,
        Quality quality,
        @Nullable String reason) {

    public Sample sample() {
        return new Sample(at, value, quality, reason);
    }

    /** What its texts take of the heap. */
    public int textBytes() {
        return name.length() + TextSize.bytesOf(value) + TextSize.bytesOf(reason);
    }
}
