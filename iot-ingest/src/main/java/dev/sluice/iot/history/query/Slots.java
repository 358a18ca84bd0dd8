package dev.sluice.iot.history.query;

import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.Hours;
import java.time.Instant;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** A query's buckets, cut where the hours that count begin and end. */
final class Slots {

    static final int NOT_COUNTED = -1;
    private static final int MOST = 200_000;

    final long[] bucketEdges;
    final long[] edges;

    /** For each slot. */
    final int[] buckets;

    /** For each bucket. */
    final long[] countedMillis;

    Slots(long[] bucketEdges, @Nullable Hours hours) {
        this.bucketEdges = bucketEdges;
        this.edges = hours == null
                ? bucketEdges
                : LongStream.concat(
                                LongStream.of(bucketEdges),
                                changes(hours, bucketEdges[0], bucketEdges[bucketEdges.length - 1]))
                        .sorted()
                        .distinct()
                        .toArray();
        this.buckets = new int[edges.length - 1];
        this.countedMillis = new long[bucketEdges.length - 1];
        for (int slot = 0, bucket = 0; slot < buckets.length; slot++) {
            bucket += edges[slot] == bucketEdges[bucket + 1] ? 1 : 0;
            boolean counts = hours == null || hours.contains(Instant.ofEpochMilli(edges[slot]));
            buckets[slot] = counts ? bucket : NOT_COUNTED;
            countedMillis[bucket] += counts ? edges[slot + 1] - edges[slot] : 0;
        }
    }

    private static LongStream changes(Hours hours, long from, long to) {
        long[] changes = LongStream.iterate(from, at -> at < to, at -> {
                    Instant time = Instant.ofEpochMilli(at);
                    return hours.contains(time)
                            ? hours.endFrom(time).map(Instant::toEpochMilli).orElse(to)
                            : hours.firstFrom(time).toEpochMilli();
                })
                .limit(MOST + 1L)
                .toArray();
        if (changes.length > MOST) {
            throw Problem.invalid("during", "cuts the range into more than " + MOST + " parts. Use a shorter one.");
        }
        return LongStream.of(changes);
    }
}
