package dev.sluice.iot.history;

import dev.sluice.iot.value.Sample;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Predicate;

/** Folds samples in time order into buckets that are aligned to the epoch. An empty bucket is left out. */
final class Buckets implements Predicate<Sample> {

    private final long width;
    private final Predicate<Bucket> reader;
    private long start;
    private long count;
    private double sum;
    private double scaledSum;
    private Number min = 0;
    private Number max = 0;

    Buckets(Duration width, Predicate<Bucket> reader) {
        this.width = width.toMillis();
        this.reader = reader;
    }

    @Override
    public boolean test(Sample sample) {
        double number = sample.number();
        if (Double.isNaN(number)) {
            return true;
        }
        if (count > 0 && sample.at() - start >= width && !finish()) {
            return false;
        }
        Number exact = sample.value() instanceof Number value ? value : Long.valueOf((long) number);
        if (count == 0) {
            start = sample.at() - Math.floorMod(sample.at(), width);
            sum = 0;
            scaledSum = 0;
            min = exact;
            max = exact;
        }
        min = compare(exact, min) < 0 ? exact : min;
        max = compare(exact, max) > 0 ? exact : max;
        sum += number;
        scaledSum += number * 0x1p-64;
        count++;
        return true;
    }

    /** Hands over the bucket under way, and returns whether the reader wants more. */
    boolean finish() {
        if (count == 0) {
            return true;
        }
        // Sensors mark a fault with the largest double, and two of those overflow a plain sum.
        double mean = Double.isFinite(sum) ? sum / (double) count : scaledSum / (double) count * 0x1p64;
        var bucket = new Bucket(
                Instant.ofEpochMilli(start),
                min,
                max,
                Math.min(Math.max(mean, min.doubleValue()), max.doubleValue()),
                count);
        count = 0;
        return reader.test(bucket);
    }

    /** Neighbouring 64-bit counts are the same as doubles. */
    private static int compare(Number a, Number b) {
        int rough = Double.compare(a.doubleValue(), b.doubleValue());
        if (rough != 0 || a instanceof Double || b instanceof Double || a.equals(b)) {
            return rough;
        }
        return new BigInteger(a.toString()).compareTo(new BigInteger(b.toString()));
    }
}
