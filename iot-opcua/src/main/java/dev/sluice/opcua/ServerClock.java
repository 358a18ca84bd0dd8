package dev.sluice.opcua;

import java.time.Duration;
import java.util.OptionalLong;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;
import org.eclipse.milo.opcua.stack.core.types.builtin.DateTime;
import org.jspecify.annotations.Nullable;

/** Dates a server's values on this machine's clock. */
final class ServerClock {

    /** A smaller difference is left alone, so that a right clock's times stay exactly as they are. */
    private static final long TOLERANCE = 500;

    /** A gateway passes on its PLC's time, which can be wrong while its own is right. */
    private static final long LONGEST_DELAY = Duration.ofMinutes(1).toMillis();

    private volatile long offset;

    /** The server showed {@code shown} between these two times. */
    void measure(long shown, long askedAt, long answeredAt) {
        long measured = (askedAt + answeredAt) / 2 - shown;
        if (Math.abs(measured - offset) > TOLERANCE + answeredAt - askedAt) {
            offset = measured;
        }
    }

    /** Its source timestamp, unless that can't be true or would hide it behind the point's reading of {@code after}. */
    long timeOf(DataValue value, long after, long now) {
        long seen = plausible(value.serverTime(), after, now).orElse(Math.max(now, after + 1));
        return plausible(value.sourceTime(), Math.max(after, seen - LONGEST_DELAY), now)
                .orElse(seen);
    }

    private OptionalLong plausible(@Nullable DateTime time, long after, long now) {
        long at = time == null || time.isNull() ? Long.MIN_VALUE : time.getJavaTime() + offset;
        return at > after && at <= now + 2 * TOLERANCE ? OptionalLong.of(at) : OptionalLong.empty();
    }
}
