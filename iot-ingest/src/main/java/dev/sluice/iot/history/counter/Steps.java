package dev.sluice.iot.history.counter;

import dev.sluice.iot.history.Quarter;
import dev.sluice.iot.history.Seam;
import dev.sluice.iot.history.Totals;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A counter's knots with the seams between them. Step {@code i} leads to knot {@code i}. Distances are in ticks, the quarter hours
 * in which the reading changed, so that an idle or a silent meter is judged by as much evidence as a busy one.
 */
final class Steps {
    /** A poller learns of a new scale within this. */
    static final long RESCALING_TAKES = 5000;

    private final List<Knot> knots;
    private final Map<Integer, Seam> seams = new HashMap<>();
    private final double[] rises;
    private final int[] ticks;
    private boolean falls;

    /** For each step, when the reading had last changed before it. */
    private final long[] changedAt;

    /** {@code seams} are in time order. */
    Steps(List<Knot> knots, List<Seam> known) {
        this.knots = knots;
        known.forEach(this::place);
        rises = new double[knots.size()];
        ticks = new int[knots.size()];
        changedAt = new long[knots.size()];
        long activeQuarter = Long.MIN_VALUE;
        for (int i = 1; i < knots.size(); i++) {
            rises[i] = between(i - 1, i);
            falls |= rises[i] < 0;
            changedAt[i] = i == 1 || rises[i - 1] != 0 ? at(i - 1) : changedAt[i - 1];
            boolean isNew = rises[i] != 0 && Quarter.startOf(at(i)) != activeQuarter;
            activeQuarter = isNew ? Quarter.startOf(at(i)) : activeQuarter;
            ticks[i] = ticks[i - 1] + (isNew ? 1 : 0);
        }
    }

    boolean everFalls() {
        return falls;
    }

    int count() {
        return knots.size();
    }

    Knot knot(int i) {
        return knots.get(i);
    }

    long at(int i) {
        return knots.get(i).at();
    }

    double level(int i) {
        return knots.get(i).value().doubleValue();
    }

    double rise(int i) {
        return rises[i];
    }

    double between(int from, int to) {
        return Totals.difference(knots.get(to).value(), knots.get(from).value());
    }

    long millis(int from, int to) {
        return at(to) - at(from);
    }

    /** The largest single rise within a step. */
    double size(int i) {
        return knots.get(i).isSingle()
                ? rises[i]
                : Math.min(rises[i], knots.get(i).usualRise());
    }

    long changedAt(int i) {
        return changedAt[i];
    }

    int tick(int i) {
        return ticks[i];
    }

    @Nullable
    Seam seam(int i) {
        return seams.isEmpty() ? null : seams.get(i);
    }

    /** The nearest step with a change in that direction, or -1. */
    int change(int i, int direction) {
        for (int other = i + direction; other > 0 && other < count(); other += direction) {
            if (rises[other] != 0) {
                return other;
            }
        }
        return -1;
    }

    /** The first knot at or after the time, or {@link #count}. */
    int firstFrom(long time) {
        int low = 0;
        for (int high = knots.size(); low < high; ) {
            int middle = (low + high) >>> 1;
            if (at(middle) < time) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** The least that a reading can change by, as far as its digits show. */
    double lastDigit(int i) {
        return Math.min(
                1,
                new BigDecimal(knots.get(i).value().toString())
                        .stripTrailingZeros()
                        .ulp()
                        .doubleValue());
    }

    private void place(Seam seam) {
        int step = firstFrom(seam.at());
        if (step == 0 || step == knots.size()) {
            return;
        }
        if (seam instanceof Seam.MeterChange change) {
            boolean isOld = at(step) == seam.at()
                    && Math.abs(level(step) - change.oldFinal()) < Math.abs(level(step) - change.newInitial());
            int place = isOld ? step + 1 : step;
            knots.addAll(
                    place,
                    List.of(Knot.single(seam.at(), change.oldFinal()), Knot.single(seam.at(), change.newInitial())));
            seams.put(place + 1, seam);
        } else {
            seams.put(seam instanceof Seam.Rescaled ? largestSoonAfter(step, seam.at()) : step, seam);
        }
    }

    private int largestSoonAfter(int first, long time) {
        int largest = first;
        for (int i = first + 1; i < knots.size() && at(i) <= time + RESCALING_TAKES; i++) {
            largest = Math.abs(between(i - 1, i)) > Math.abs(between(largest - 1, largest)) ? i : largest;
        }
        return largest;
    }
}
