package dev.sluice.iot.query;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.iot.history.PointHistory;
import dev.sluice.iot.history.Quarter;
import dev.sluice.iot.history.Totals;
import dev.sluice.iot.value.Sample;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Folds one point's history into a query's buckets. It does no I/O. */
final class Aggregation implements PointHistory.RangeReader {
    private static final int SAMPLES_BEFORE = 3;
    private static final int SAMPLES_AFTER = 2;

    private final long[] edges;
    private final long from;
    private final long to;
    private final Holds.MaxGap maxGap;
    private final boolean counts;
    private final Runnable onSample;
    private final BucketFigures[] buckets;
    private final Holds holds;
    private final Rises rises = new Rises(this::rose);

    private int recent;
    private long lastAt;
    private long firstReadingAt = Long.MAX_VALUE;
    private double largestLately;
    private long samples;
    private long readingsBesides0;
    private int samplesAfter;
    private boolean hasReadingAfter;

    /** {@code counts} is whether {@code increase} is wanted. */
    Aggregation(long[] edges, Holds.MaxGap maxGap, boolean counts, Runnable onSample) {
        this.edges = edges;
        this.from = edges[0];
        this.to = edges[edges.length - 1];
        this.maxGap = maxGap;
        this.counts = counts;
        this.onSample = onSample;
        this.buckets =
                Stream.generate(BucketFigures::new).limit(edges.length - 1L).toArray(BucketFigures[]::new);
        this.holds = new Holds(maxGap, this::held);
    }

    @Override
    public boolean isPrepared() {
        return (counts ? readingsBesides0 : samples) >= SAMPLES_BEFORE;
    }

    @Override
    public boolean test(Sample sample) {
        onSample.run();
        lastAt = sample.at();
        samples++;
        Number number = sample.exactNumber();
        holds.add(lastAt, number == null ? Double.NaN : number.doubleValue());
        if (number != null && isInRange(lastAt)) {
            BucketFigures bucket = buckets[indexOf(lastAt)];
            bucket.totals.add(number);
            bucket.first = requireNonNullElse(bucket.first, number);
            bucket.last = number;
        }
        if (number != null && counts) {
            count(number);
        }
        samplesAfter += lastAt >= to ? 1 : 0;
        return samplesAfter < SAMPLES_AFTER || (counts && !hasReadingAfter);
    }

    @Override
    public boolean canUse(Quarter quarter) {
        Quarter.Middle middle = quarter.middle();
        if (middle == null) {
            return true;
        }
        long start = quarter.start();
        long end = start + Quarter.MILLIS;
        boolean outside = end <= from || start >= to;
        boolean inOneBucket = isInRange(start) && end <= edges[indexOf(start) + 1];
        boolean numbersAtItsEnds =
                middle.totals().count() == 0 || quarter.edges().stream().allMatch(edge -> edge.value() != null);
        return (outside || inOneBucket)
                && numbersAtItsEnds
                && middle.longestStep() <= maxGap.millis()
                && (middle.steady() || !counts);
    }

    /** A steady counter needs nothing of the middle: it rises by as much from the head to the tail. */
    @Override
    public void add(Quarter.Middle middle) {
        holds.skip();
        if (isInRange(lastAt)) {
            BucketFigures bucket = buckets[indexOf(lastAt)];
            bucket.totals.add(middle.totals());
            bucket.heldMillis += middle.heldMillis();
            bucket.area += middle.area();
        }
    }

    /** Ends the series, and gives each bucket's aggregates. */
    List<List<@Nullable Number>> finish(List<Aggregate> wanted, long now) {
        holds.finish(now);
        rises.finish();
        var rows = new ArrayList<List<@Nullable Number>>(buckets.length);
        for (int i = 0; i < buckets.length; i++) {
            boolean hasReading = firstReadingAt <= edges[i + 1] && (edges[i] < now || buckets[i].rise > 0);
            var row = new ArrayList<@Nullable Number>(wanted.size());
            for (Aggregate aggregate : wanted) {
                row.add(buckets[i].get(aggregate, edges[i + 1] - edges[i], hasReading));
            }
            rows.add(row);
        }
        return rows;
    }

    private void count(Number number) {
        rises.add(lastAt, number);
        largestLately = number instanceof Double ? Math.abs(number.doubleValue()) : 0;
        firstReadingAt = Math.min(firstReadingAt, lastAt);
        readingsBesides0 += number.doubleValue() == 0 ? 0 : 1;
        hasReadingAfter = lastAt > to;
    }

    /** A reading at an edge ends the bucket before it. */
    private void rose(long at, double by) {
        if (by > 0 && isInRange(at - 1)) {
            BucketFigures bucket = buckets[indexOf(at - 1)];
            bucket.rise += by;
            bucket.largestReading = Math.max(bucket.largestReading, largestLately);
        }
    }

    private void held(long since, long until, double value) {
        long at = Math.max(since, from);
        while (at < Math.min(until, to)) {
            int index = indexOf(at);
            long millis = Math.min(until, edges[index + 1]) - at;
            buckets[index].heldMillis += millis;
            buckets[index].area += value * Totals.SCALE * (double) millis;
            at += millis;
        }
    }

    private boolean isInRange(long at) {
        return at >= from && at < to;
    }

    private int indexOf(long at) {
        if (at < edges[recent] || at >= edges[recent + 1]) {
            int found = Arrays.binarySearch(edges, at);
            recent = found >= 0 ? found : -found - 2;
        }
        return recent;
    }
}
