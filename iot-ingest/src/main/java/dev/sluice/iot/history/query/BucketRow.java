package dev.sluice.iot.history.query;

import dev.sluice.iot.history.counter.Ledger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The buckets of one point, which also take a counter's entries. A reading at an edge ends the bucket before it. */
final class BucketRow implements Ledger {
    /** A longer step between readings says too little about the hours within it. */
    private static final long LONGEST_SPLIT_STEP = Duration.ofMinutes(65).toMillis();

    private final BucketFigures unread = new BucketFigures();
    private final long[] edges;
    private final EdgeRule rule;
    private final BucketFigures[] buckets;
    private int recent;

    private final BucketFigures[] whole;

    /** Slots of one bucket share its figures, and those that don't count share figures that nobody reads. */
    BucketRow(Slots slots, EdgeRule rule) {
        this.edges = slots.edges;
        this.rule = rule;
        this.whole = Stream.generate(BucketFigures::new)
                .limit(slots.countedMillis.length)
                .toArray(BucketFigures[]::new);

        this.buckets = IntStream.of(slots.buckets)
                .mapToObj(bucket -> bucket == Slots.NOT_COUNTED ? unread : whole[bucket])
                .toArray(BucketFigures[]::new);
    }

    /** Takes a bucket, and how long it shares with a stretch. */
    interface Overlap {
        void of(BucketFigures bucket, long millis);
    }

    BucketFigures get(int index) {
        return whole[index];
    }

    boolean holds(long at) {
        return at >= edges[0] && at < edges[edges.length - 1];
    }

    BucketFigures at(long at) {
        return buckets[indexOf(at)];
    }

    long endOf(long at) {
        return edges[indexOf(at) + 1];
    }

    void over(long from, long to, Overlap overlap) {
        long end = Math.min(to, edges[edges.length - 1]);
        for (long at = Math.max(from, edges[0]); at < end; ) {
            int index = indexOf(at);
            long until = Math.min(end, edges[index + 1]);
            overlap.of(buckets[index], until - at);
            at = until;
        }
    }

    /** No good value was read between these times. */
    void gap(long from, long to) {
        boolean withinOne = holds(from) && to <= endOf(from);
        if (!withinOne) {
            over(from, to, (bucket, millis) -> bucket.flags.add(Flag.GAP));
        }
    }

    void flag(long at, Flag flag) {
        if (holds(at)) {
            at(at).flags.add(flag);
        }
    }

    @Override
    public void count(long from, long to, double amount, double reading) {
        long since = rule == EdgeRule.INTERPOLATE ? Math.min(from, to - 1) : to - 1;
        over(since, to, (bucket, millis) -> {
            bucket.rise += amount * ((double) millis / (double) (to - since));
            bucket.largestReading = Math.max(bucket.largestReading, reading);
        });
        if (amount != 0 && to - from > LONGEST_SPLIT_STEP) {
            flagIfPartlyCounted(from, to);
        }
    }

    private void flagIfPartlyCounted(long from, long to) {
        var touched = new ArrayList<BucketFigures>();
        over(from, to, (bucket, millis) -> touched.add(bucket));
        if (touched.contains(unread)) {
            touched.forEach(bucket -> bucket.flags.add(Flag.GAP));
        }
    }

    @Override
    public void strays(long from, long to) {
        over(from, to, (bucket, millis) -> bucket.flags.add(Flag.STRAYS));
    }

    @Override
    public void restart(long at) {
        flag(at - 1, Flag.RESTART);
    }

    @Override
    public void uncountedJump(long at) {
        flag(at - 1, Flag.BREAK);
    }

    @Override
    public void doubt(long from, long to) {
        over(Math.min(from, to - 1), to, (bucket, millis) -> bucket.flags.add(Flag.DOUBTFUL));
    }

    private int indexOf(long at) {
        if (at < edges[recent] || at >= edges[recent + 1]) {
            int found = Arrays.binarySearch(edges, at);
            recent = found >= 0 ? found : -found - 2;
        }
        return recent;
    }
}
