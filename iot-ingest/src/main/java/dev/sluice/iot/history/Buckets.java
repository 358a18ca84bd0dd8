package dev.sluice.iot.history;

import dev.sluice.iot.value.Sample;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Predicate;

/** Folds samples in time order into buckets that are aligned to the epoch. An empty bucket is left out. */
final class Buckets implements Predicate<Sample> {

    private final long width;
    private final Predicate<Bucket> reader;
    private long start;
    private Totals totals = new Totals();

    Buckets(Duration width, Predicate<Bucket> reader) {
        this.width = width.toMillis();
        this.reader = reader;
    }

    @Override
    public boolean test(Sample sample) {
        Number number = sample.exactNumber();
        if (number == null) {
            return true;
        }
        if (sample.at() - start >= width && !finish()) {
            return false;
        }
        start = sample.at() - Math.floorMod(sample.at(), width);
        totals.add(number);
        return true;
    }

    /** Hands over the bucket under way, and returns whether the reader wants more. */
    boolean finish() {
        if (totals.count() == 0) {
            return true;
        }
        var bucket = new Bucket(Instant.ofEpochMilli(start), totals.min(), totals.max(), totals.mean(), totals.count());
        totals = new Totals();
        return reader.test(bucket);
    }
}
