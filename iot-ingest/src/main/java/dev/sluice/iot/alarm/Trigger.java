package dev.sluice.iot.alarm;

import dev.sluice.core.wire.Hours;
import dev.sluice.iot.value.Quality;
import dev.sluice.iot.value.Sample;
import java.math.BigDecimal;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The part of a rule that judges samples.
 *
 * @param delay how long a breach must last, or for {@code stale} the silence, in milliseconds
 * @param hours when it may raise, or null for always
 */
record Trigger(
        Condition condition,
        @Nullable Object threshold,
        @Nullable Double clearAt,
        long delay,
        @Nullable Hours hours) {

    enum Verdict {
        BREACH,
        /** Back inside the threshold, but not yet at {@code clearAt}. */
        BETWEEN,
        NORMAL,
        /** The sample says nothing about the condition, as when its quality is bad. */
        UNKNOWN
    }

    /** When a breach that began then is raised, if it lasts. */
    long dueAt(long began) {
        return hours == null
                ? began + delay
                : hours.firstFrom(Instant.ofEpochMilli(began + delay)).toEpochMilli();
    }

    boolean isDue(long began, long now) {
        return began + delay <= now && (hours == null || hours.contains(Instant.ofEpochMilli(now)));
    }

    /** Whether time alone can raise an alarm. */
    boolean waits() {
        return delay > 0 || hours != null;
    }

    /** Whether the threshold, perhaps edited, counts a value that once was a breach as none. */
    boolean disowns(@Nullable Object value) {
        return threshold != null && judge(new Sample(0, value, Quality.GOOD, null)) != Verdict.BREACH;
    }

    Verdict judge(Sample sample) {
        boolean bad = sample.quality() == Quality.BAD;
        return switch (condition) {
            case ABOVE -> compare(sample.number(), 1);
            case BELOW -> compare(sample.number(), -1);
            case EQUALS -> bad || sample.value() == null ? Verdict.UNKNOWN : breachIf(equalsThreshold(sample.value()));
            case STALE -> bad ? Verdict.UNKNOWN : Verdict.NORMAL;
            case BAD_QUALITY -> breachIf(bad);
            case OFFLINE -> Verdict.UNKNOWN;
        };
    }

    private Verdict compare(double value, int direction) {
        if (Double.isNaN(value) || !(threshold instanceof Number limit)) {
            return Verdict.UNKNOWN;
        }
        if (direction * value > direction * limit.doubleValue()) {
            return Verdict.BREACH;
        }
        return clearAt != null && direction * value > direction * clearAt ? Verdict.BETWEEN : Verdict.NORMAL;
    }

    private boolean equalsThreshold(Object value) {
        if (threshold == null || value instanceof String || threshold instanceof String) {
            return value.equals(threshold);
        }
        // Not as doubles, which would take neighbouring 64-bit status words for the same.
        return exact(value).compareTo(exact(threshold)) == 0;
    }

    private static BigDecimal exact(Object value) {
        if (value instanceof Boolean flag) {
            return flag ? BigDecimal.ONE : BigDecimal.ZERO;
        }
        return new BigDecimal(value.toString());
    }

    private static Verdict breachIf(boolean breach) {
        return breach ? Verdict.BREACH : Verdict.NORMAL;
    }
}
