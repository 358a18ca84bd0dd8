package dev.sluice.iot.history.counter;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.budget.RequestMemory;
import dev.sluice.iot.history.Leaps;
import dev.sluice.iot.history.Quarter;
import dev.sluice.iot.history.Seam;
import dev.sluice.iot.history.Totals;
import dev.sluice.iot.value.Quality;
import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.SampleColumns;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Gathers a counter's readings, and keeps of a calm quarter hour only its ends and its leaps. It keeps the same whether the quarter
 * comes as values or as a summary, so no verdict depends on which it was.
 */
final class Knots {
    private static final int FEW = 5;
    private static final int BYTES_FOR_A_KNOT = 160;

    /** A fall of less than this part of the reading leaves a quarter hour calm. */
    private static final double NOISE = 0.001;

    private final List<Knot> all = new ArrayList<>();
    private final List<Sample> open = new ArrayList<>();

    /** Readings next to a bucket's edge that aren't knots. They only say how a step's rise is shared out. */
    private final NavigableMap<Long, Number> besideEdges = new TreeMap<>();

    private final NavigableSet<Long> seams;
    private final long[] edges;
    private @Nullable Leaps summarized;
    private long activeQuarter = Long.MIN_VALUE;
    private long openUntil = Long.MIN_VALUE;
    private int ticksBefore;
    private int ticksAfter;

    Knots(long[] edges, List<Seam> seams) {
        this.edges = edges;
        this.seams = seams.stream().map(Seam::at).collect(Collectors.toCollection(TreeSet::new));
    }

    /** {@code sample} has a number. */
    void add(Sample sample) {
        if (sample.at() >= openUntil) {
            closeQuarter();
            openUntil = Quarter.startOf(sample.at()) + Quarter.MILLIS;
        }
        open.add(sample);
    }

    void add(Quarter.Middle middle) {
        summarized = middle.totals().count() > 0 ? middle.leaps() : null;
    }

    boolean hasSeamNear(long quarterStart) {
        Long next = seams.ceiling(quarterStart - Steps.RESCALING_TAKES);
        return next != null && next < quarterStart + Quarter.MILLIS;
    }

    /** How many quarter hours with a change it has seen before the first edge. */
    int ticksBefore() {
        return ticksBefore;
    }

    int ticksAfter() {
        return ticksAfter;
    }

    List<Knot> end() {
        closeQuarter();
        return all;
    }

    NavigableMap<Long, Number> besideEdges() {
        return besideEdges;
    }

    private void closeQuarter() {
        if (summarized != null) {
            outline(summarized);
        } else if (open.size() > FEW && isCalm()) {
            levelFlickers();
            outline(Leaps.of(SampleColumns.of(open)));
            noteBesideEdges();
        } else {
            open.forEach(sample -> append(sample, Double.NaN));
        }
        open.clear();
        summarized = null;
        RequestMemory.holdAtLeast((long) BYTES_FOR_A_KNOT * all.size());
    }

    private boolean isCalm() {
        for (int i = 1; i < open.size(); i++) {
            if (Totals.difference(numberAt(i - 1), numberAt(i))
                    > NOISE * Math.abs(numberAt(i - 1).doubleValue())) {
                return false;
            }
        }
        return !hasSeamNear(Quarter.startOf(open.get(0).at()));
    }

    private void levelFlickers() {
        for (int i = 1; i < open.size(); i++) {
            if (Totals.difference(numberAt(i), numberAt(i - 1)) < 0) {
                open.set(i, new Sample(open.get(i).at(), numberAt(i - 1), Quality.GOOD, null));
            }
        }
    }

    private void outline(Leaps leaps) {
        append(open.get(0), Double.NaN);
        for (int i = 0; i < leaps.ends().size(); i++) {
            append(leaps.ends().get(i), i % 2 == 0 ? leaps.usualRise() : Double.NaN);
        }
        append(open.get(open.size() - 1), leaps.usualRise());
    }

    private void noteBesideEdges() {
        int found = Arrays.binarySearch(edges, open.get(0).at());
        int edge = found >= 0 ? found : -found - 1;

        for (int i = 1; i < open.size() && edge < edges.length; i++) {

            for (; edge < edges.length && edges[edge] < open.get(i).at(); edge++) {
                besideEdges.put(open.get(i - 1).at(), numberAt(i - 1));
                besideEdges.put(open.get(i).at(), numberAt(i));
            }
        }
    }

    /** Of a run of equal readings only the first and the last stay. */
    private void append(Sample sample, double usualRise) {
        var knot = new Knot(sample.at(), requireNonNull(sample.exactNumber()), usualRise);
        int last = all.size() - 1;
        if (last >= 0 && all.get(last).at() == knot.at()) {
            return;
        }
        boolean changed =
                last >= 0 && Totals.difference(knot.value(), all.get(last).value()) != 0;
        if (changed) {
            tick(knot.at());
        } else if (last > 0
                && Totals.difference(knot.value(), all.get(last - 1).value()) == 0
                && !isSeamWithin(all.get(last - 1).at(), knot.at())) {
            all.remove(last);
        }
        all.add(knot);
    }

    private boolean isSeamWithin(long from, long to) {
        Long next = seams.ceiling(from - Steps.RESCALING_TAKES);
        return next != null && next <= to;
    }

    private void tick(long at) {
        if (Quarter.startOf(at) != activeQuarter) {
            activeQuarter = Quarter.startOf(at);
            ticksBefore += at < edges[0] ? 1 : 0;
            ticksAfter += at > edges[edges.length - 1] ? 1 : 0;
        }
    }

    private Number numberAt(int place) {
        return requireNonNull(open.get(place).exactNumber());
    }
}
