package dev.sluice.iot.history.query;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.iot.history.PointHistory;
import dev.sluice.iot.history.Quarter;
import dev.sluice.iot.history.Seam;
import dev.sluice.iot.history.SeriesReader;
import dev.sluice.iot.history.Totals;
import dev.sluice.iot.history.counter.Counting;
import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.SampleColumns;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Folds one point's history into a query's buckets. It does no I/O. */
final class Aggregation implements PointHistory.RangeReader {
    private static final int SAMPLES_BEFORE = 3;
    private static final int SAMPLES_AFTER = 2;
    private static final int WORTH_AN_OUTLINE = 16;
    private static final String IN_DOUBT =
            "These readings could mean more than one thing. Set the point's counter to lifetime or resetting. If it is no counter, ask for integral.";
    private static final String TWO_UNITS =
            "The point's unit changed within this bucket. Ask for each side apart, or undo the correction if only the label was wrong.";

    private final Slots slots;
    private final long[] edges;
    private final long to;
    private final PointFacts point;
    private final List<Aggregate> wanted;
    private final IntConsumer onSamples;
    private final BucketRow buckets;
    private final Holds holds;
    private final @Nullable Counting counter;

    private long lastAt;
    private long firstReadingAt = Long.MAX_VALUE;
    private long samples;
    private int samplesAfter;

    /** The last good value that has been seen to hold. */
    private long heldSince;

    private long heldUntil;
    private boolean middleFollows;

    Aggregation(Slots slots, EdgeRule rule, PointFacts point, List<Aggregate> wanted, IntConsumer onSamples) {
        this.slots = slots;
        this.edges = slots.edges;
        this.to = edges[edges.length - 1];
        this.point = point;
        this.wanted = wanted;
        this.onSamples = onSamples;
        this.buckets = new BucketRow(slots, rule);
        this.holds = new Holds(point.maxGap(), this::held);
        this.counter = wanted.contains(Aggregate.INCREASE) && !point.isNoCounter()
                ? new Counting(edges, point.traits(), point.seams())
                : null;
    }

    @Override
    public double preparedness() {
        return counter == null ? (double) samples / SAMPLES_BEFORE : counter.preparedness();
    }

    @Override
    public boolean test(Sample sample) {
        onSamples.accept(1);
        lastAt = sample.at();
        samples++;
        Number number = sample.exactNumber();
        holds.add(lastAt, number == null ? Double.NaN : number.doubleValue());
        if (number != null) {
            add(sample, number);
        }
        samplesAfter += lastAt >= to ? 1 : 0;
        return samplesAfter < SAMPLES_AFTER || (counter != null && counter.wantsMore());
    }

    /** Sums up what lies in one bucket at once, as a summary would. */
    @Override
    public boolean take(SampleColumns some, int from, int until) {
        for (int start = from; start < until; ) {
            long at = some.at(start);
            boolean oneByOne = counter != null || at >= to;
            int end = oneByOne ? until : Math.min(until, some.placeOf(at < edges[0] ? edges[0] : buckets.endOf(at)));
            Quarter outline = oneByOne || end - start < WORTH_AN_OUTLINE ? null : Quarter.outline(some, start, end);
            if (outline != null && isUnbroken(outline)) {
                onSamples.accept(end - start);
                outline.play(this);
            } else if (!SeriesReader.oneByOne(this, some, start, end)) {
                return false;
            }
            start = end;
        }
        return true;
    }

    private boolean isUnbroken(Quarter quarter) {
        Quarter.Middle middle = requireNonNull(quarter.middle());
        return (middle.totals().count() == 0 || quarter.hasNumbersAtItsEnds())
                && middle.longestStep() <= point.maxGap().millis();
    }

    private void add(Sample sample, Number number) {
        firstReadingAt = Math.min(firstReadingAt, lastAt);
        if (buckets.holds(lastAt)) {
            BucketFigures bucket = buckets.at(lastAt);
            bucket.totals.add(number);
            bucket.first = requireNonNullElse(bucket.first, number);
            bucket.last = number;
            bucket.restsOn(lastAt);
        }
        if (counter != null) {
            counter.add(sample);
        }
    }

    @Override
    public boolean canUse(Quarter quarter) {
        Quarter.Middle middle = quarter.middle();
        if (middle == null) {
            return true;
        }
        long start = quarter.start();
        long end = start + Quarter.MILLIS;
        boolean outside = end <= edges[0] || start >= to;
        boolean inOneBucket = buckets.holds(start) && end <= buckets.endOf(start);

        return (outside || inOneBucket) && isUnbroken(quarter) && (counter == null || counter.canUse(start, middle));
    }

    @Override
    public void add(Quarter.Middle middle) {
        holds.skip();
        middleFollows = middle.totals().count() > 0;
        if (buckets.holds(lastAt)) {
            BucketFigures bucket = buckets.at(lastAt);
            bucket.totals.add(middle.totals());
            bucket.heldMillis += middle.heldMillis();
            bucket.area += middle.area();
        }
        if (counter != null) {
            counter.add(middle);
        }
    }

    @Override
    public boolean end() {
        return counter == null || counter.enter(buckets);
    }

    /** Gives each bucket's figures, once the reading has ended. */
    List<QueryResult.Bucket> finish(long now) {
        holds.finish(now);
        if (heldUntil < (lastAt >= to ? Math.min(lastAt, now) : now)) {
            buckets.gap(heldSince, now);
        }
        point.seams().stream()
                .filter(seam -> !(seam instanceof Seam.FactorEdge))
                .forEach(seam -> buckets.flag(seam.at(), Flag.BREAK));
        var units = new PointUnits(point.unit(), point.seams());
        return IntStream.range(0, slots.countedMillis.length)
                .mapToObj(index -> figuresOf(index, units, now))
                .toList();
    }

    private QueryResult.Bucket figuresOf(int index, PointUnits units, long now) {
        BucketFigures bucket = buckets.get(index);
        if (counter == null && wanted.contains(Aggregate.INCREASE)) {
            bucket.flags.add(Flag.DOUBTFUL);
        }
        boolean mixed = units.changedBetween(bucket.earliestValueAt, bucket.latestValueAt);
        if (mixed) {
            bucket.flags.add(Flag.BREAK);
        }
        boolean doubtful = bucket.flags.contains(Flag.DOUBTFUL);
        boolean hasIncrease = !doubtful
                && firstReadingAt <= slots.bucketEdges[index + 1]
                && (slots.bucketEdges[index] < now || bucket.rise > 0);
        var figures = new ArrayList<@Nullable Number>(wanted.size());
        for (Aggregate aggregate : wanted) {
            figures.add(
                    mixed && aggregate.hasUnit()
                            ? null
                            : bucket.get(aggregate, slots.countedMillis[index], hasIncrease));
        }
        String unit =
                units.at(bucket.latestValueAt == Long.MIN_VALUE ? slots.bucketEdges[index] : bucket.latestValueAt);
        return new QueryResult.Bucket(
                figures, mixed ? null : unit, bucket.flags, mixed ? TWO_UNITS : doubtful ? doubt() : null);
    }

    private String doubt() {
        return point.isNoCounter()
                ? "A point in " + point.unit() + " is no counter. Ask for integral, which is the value times hours."
                : IN_DOUBT;
    }

    private void held(long since, long until, double value) {
        if (since > heldUntil && !middleFollows) {
            buckets.gap(heldSince, since);
        }
        middleFollows = false;
        heldSince = since;
        heldUntil = until;
        buckets.over(since, until, (bucket, millis) -> {
            bucket.heldMillis += millis;
            bucket.area += value * Totals.SCALE * (double) millis;
            bucket.restsOn(since);
        });
    }
}
