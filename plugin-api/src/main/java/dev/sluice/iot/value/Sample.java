package dev.sluice.iot.value;

import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** A {@link Reading} without its point, for places that already know which point it is. */
public record Sample(
        long at,
        @Nullable Object value,
        Quality quality,
        @Nullable String reason) {

    public static final Comparator<Sample> BY_TIME = Comparator.comparingLong(Sample::at);

    /** The value for arithmetic, where true is 1 and false is 0. NaN for text, null and bad quality. */
    public double number() {
        if (quality == Quality.BAD) {
            return Double.NaN;
        }
        if (value instanceof Boolean flag) {
            return flag ? 1 : 0;
        }
        return value instanceof Number number ? number.doubleValue() : Double.NaN;
    }

    /** {@link #number()} with every digit of a 64-bit integer, and null where that is NaN. */
    public @Nullable Number exactNumber() {
        if (quality == Quality.BAD) {
            return null;
        }
        if (value instanceof Boolean flag) {
            return flag ? 1L : 0L;
        }
        return value instanceof Number number ? number : null;
    }

    /** Of two samples with one time, this one wins. */
    public Sample orNewer(Sample other) {
        return other.at > at ? other : this;
    }
}
