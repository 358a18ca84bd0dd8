package dev.sluice.iot.history.counter;

import java.time.Duration;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Finds the pace at a step from the rises of its UTC day and of {@link #REACH} ticks on either side, which no query's range changes. */
final class Paces {
    static final int REACH = 200;

    /** A day's ticks, and those beyond it. */
    static final int MARGIN = REACH + 100;

    private static final long DAY = Duration.ofDays(1).toMillis();

    private final Steps steps;
    private final IntPredicate counts;
    private long day = Long.MIN_VALUE;
    private double[] sizes = {};
    private double[] rates = {};

    /** {@code counts} says which rises are evidence. Ask in time order. */
    Paces(Steps steps, IntPredicate counts) {
        this.steps = steps;
        this.counts = i -> steps.rise(i) > 0 && steps.seam(i) == null && counts.test(i);
    }

    /** A step is no evidence for itself. */
    Pace at(int step) {
        if (Math.floorDiv(steps.at(step), DAY) != day) {
            day = Math.floorDiv(steps.at(step), DAY);
            gather();
        }
        boolean isAmong = counts.test(step);
        int others = sizes.length - (isAmong ? 1 : 0);
        if (others == 0) {
            return new Pace(0, steps.lastDigit(step - 1), 0, 0);
        }
        double ownSize = isAmong ? steps.size(step) : Double.POSITIVE_INFINITY;
        double ownRate = isAmong ? rateOf(step) : Double.POSITIVE_INFINITY;
        int quartile = 3 * (others - 1) / 4;
        return new Pace(
                others,
                ranked(sizes, quartile, ownSize),
                ranked(rates, quartile, ownRate),
                others < 3 ? 0 : ranked(sizes, others - 3, ownSize));
    }

    private void gather() {
        int first = steps.firstFrom(day * DAY);
        int last = steps.firstFrom((day + 1) * DAY) - 1;
        int from = first;
        int to = last;
        while (from > 1 && steps.tick(first) - steps.tick(from - 1) <= REACH) {
            from--;
        }
        while (to + 1 < steps.count() && steps.tick(to + 1) - steps.tick(last) <= REACH) {
            to++;
        }
        int[] evidence =
                IntStream.rangeClosed(Math.max(1, from), to).filter(counts).toArray();
        sizes = IntStream.of(evidence).mapToDouble(steps::size).sorted().toArray();
        rates = IntStream.of(evidence).mapToDouble(this::rateOf).sorted().toArray();
    }

    private double rateOf(int step) {
        return steps.rise(step) / (double) Math.max(1, steps.at(step) - steps.changedAt(step));
    }

    private static double ranked(double[] sorted, int rank, double without) {
        return sorted[rank] < without ? sorted[rank] : sorted[rank + 1];
    }
}
