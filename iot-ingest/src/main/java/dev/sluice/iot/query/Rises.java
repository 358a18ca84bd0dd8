package dev.sluice.iot.query;

import static java.util.Objects.requireNonNull;

import dev.sluice.iot.history.Totals;
import java.math.BigDecimal;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns a counter's readings into what it rose by at each. A reading is judged once the next is known. */
final class Rises {
    /** Where counters wrap: after their digits, or at 16 or 32 bits with up to three decimal places. */
    private static final double[] TOPS = DoubleStream.concat(
                    IntStream.rangeClosed(3, 12).mapToDouble(digits -> Math.pow(10, digits)),
                    DoubleStream.of(1, 10, 100, 1000).flatMap(scale -> DoubleStream.of(0x1p16 / scale, 0x1p32 / scale)))
            .sorted()
            .toArray();

    interface Listener {
        void rose(long at, double by);
    }

    private final Listener listener;
    private @Nullable Number reading;
    private long readAt;

    /** All up to here is counted. */
    private @Nullable Number level;

    /** The level that it fell from, for as long as it shows 0. */
    private @Nullable Number beforeZero;

    Rises(Listener listener) {
        this.listener = listener;
    }

    void add(long at, Number next) {
        if (reading != null) {
            listener.rose(readAt, judge(reading, next));
        }
        reading = next;
        readAt = at;
    }

    void finish() {
        if (reading != null) {
            listener.rose(readAt, judge(reading, null));
        }
    }

    private double judge(Number now, @Nullable Number next) {
        Number old = level;
        if (old == null) {
            level = now;
            return 0;
        }
        double rise = Totals.difference(now, old);
        if (rise > 0) {
            return next != null && isSpike(old, now, next) ? 0 : rise(old, now);
        }
        boolean lasts = next != null && isBelow(now, old) && isBelow(next, old);
        return lasts ? fall(old, now, requireNonNull(next)) : 0;
    }

    private double rise(Number old, Number now) {
        Number fallenFrom = beforeZero;
        beforeZero = null;
        // A device that starts up may show 0 for a while. A count of a few steps can also climb back in one, as rain
        // does.
        boolean isBack = fallenFrom != null
                && !isBelow(now, fallenFrom)
                && fallenFrom.doubleValue() >= 100 * lastDigit(fallenFrom);
        Number counted = isBack ? requireNonNull(fallenFrom) : old;
        double rise = Math.max(0, Totals.difference(now, counted));
        level = rise > 0 ? now : counted;
        return rise;
    }

    private double fall(Number old, Number now, Number next) {
        level = now;
        beforeZero = null;
        if (isNear(now, old)) {
            // No count from 0 gets this far at once: the meter went back to a reading that it had saved.
            return 0;
        }
        double restart = Math.max(0, now.doubleValue());
        double step = Totals.difference(next, now);
        double room = DoubleStream.of(TOPS)
                        .filter(top -> top > old.doubleValue())
                        .findFirst()
                        .orElse(Double.MAX_VALUE)
                - old.doubleValue();
        boolean wrapped = room + restart <= 1.5 * step || (restart == 0 && room < 1.5 * lastDigit(old));
        beforeZero = now.doubleValue() == 0 && !wrapped ? old : null;
        return wrapped ? room + restart : restart;
    }

    /** One reading far above, after which the count goes on from where it was. */
    private static boolean isSpike(Number old, Number now, Number next) {
        return old.doubleValue() != 0 && isBelow(next, now) && !isBelow(next, old) && isNear(next, old);
    }

    /** By more than a flicker. */
    private static boolean isBelow(Number value, Number level) {
        double size = Math.abs(level.doubleValue());
        return Totals.difference(level, value) > Math.min(size / 10, Math.max(1, size / 1000));
    }

    private static boolean isNear(Number value, Number level) {
        return Math.abs(Totals.difference(value, level)) <= Math.abs(level.doubleValue()) / 10;
    }

    private static double lastDigit(Number value) {
        return Math.min(
                1, new BigDecimal(value.toString()).stripTrailingZeros().ulp().doubleValue());
    }
}
