package dev.sluice.iot.history.query;

import dev.sluice.iot.history.Totals;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one bucket of one point has gathered. */
final class BucketFigures {
    /** Beyond these, a mean shows only the rounding of its sum. */
    private static final MathContext MEAN_DIGITS = new MathContext(13);

    private static final int EXACT_DIGITS = 15;

    private static final double HOUR = Duration.ofHours(1).toMillis();

    final Totals totals = new Totals();
    final Set<Flag> flags = EnumSet.noneOf(Flag.class);

    // The times of the values that its figures rest on.
    long earliestValueAt = Long.MAX_VALUE;
    long latestValueAt = Long.MIN_VALUE;

    @Nullable
    Number first;

    @Nullable
    Number last;

    long heldMillis;

    /** Times {@link Totals#SCALE}. */
    double area;

    double rise;

    /** The largest reading with a fraction that went into {@link #rise}. */
    double largestReading;

    void restsOn(long valueAt) {
        earliestValueAt = Math.min(earliestValueAt, valueAt);
        latestValueAt = Math.max(latestValueAt, valueAt);
    }

    @Nullable
    Number get(Aggregate aggregate, long millis, boolean hasIncrease) {
        boolean empty = totals.count() == 0;
        return switch (aggregate) {
            case MIN -> empty ? null : totals.min();
            case MAX -> empty ? null : totals.max();
            case AVG -> empty ? null : rounded(totals.mean());
            case COUNT -> Long.valueOf(totals.count());
            case FIRST -> first;
            case LAST -> last;
            case TIME_AVG -> heldMillis == 0 ? null : rounded(area / (double) heldMillis / Totals.SCALE);
            case INTEGRAL -> heldMillis == 0 ? null : rounded(area / HOUR / Totals.SCALE);
            case INCREASE -> hasIncrease ? increase() : null;
            case COVERAGE -> millis == 0 ? null : rounded((double) heldMillis / (double) millis);
        };
    }

    /** The difference of two large readings has fewer true digits than either. */
    private @Nullable Double increase() {
        if (!Double.isFinite(rise)) {
            return null;
        }
        int wholeDigits = (int) Math.log10(Math.max(1, Math.max(largestReading, rise))) + 1;
        return BigDecimal.valueOf(rise)
                .setScale(Math.max(0, EXACT_DIGITS - 1 - wholeDigits), RoundingMode.HALF_EVEN)
                .doubleValue();
    }

    private static Double rounded(double number) {
        return BigDecimal.valueOf(Math.max(-Double.MAX_VALUE, Math.min(number, Double.MAX_VALUE)))
                .round(MEAN_DIGITS)
                .doubleValue();
    }
}
