package dev.sluice.iot.history;

import static java.util.Objects.requireNonNull;

import dev.sluice.iot.value.ByteSink;
import dev.sluice.iot.value.ByteSource;
import dev.sluice.iot.value.Quality;
import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.SampleColumns;
import dev.sluice.iot.value.SeriesCodec;
import java.math.BigInteger;
import java.util.List;

/** The count, extremes and mean of some numbers. */
public final class Totals {
    /** Sums are kept times this, exactly. Sensors mark a fault with the largest double, and two overflow a plain sum. */
    public static final double SCALE = 0x1p-64;

    private long count;
    private double scaledSum;
    private Number min = 0L;
    private Number max = 0L;

    /** Of those of the samples at a range of places that have a number. */
    static Totals of(SampleColumns samples, int from, double[] numbers) {
        var totals = new Totals();
        double low = Double.POSITIVE_INFINITY;
        double high = Double.NEGATIVE_INFINITY;
        int lowest = from;
        int highest = from;
        double sum = 0;
        int count = 0;
        for (int i = from; i < from + numbers.length; i++) {
            double number = numbers[i - from];
            if (Math.abs(number) < 0x1p53) {
                sum += number;
                count++;
                if (number < low) {
                    low = number;
                    lowest = i;
                }
                if (number > high) {
                    high = number;
                    highest = i;
                }
            } else if (!Double.isNaN(number)) {
                // Large integers may differ though they are one double.
                totals.add(requireNonNull(samples.get(i).exactNumber()));
            }
        }
        if (count > 0) {
            totals.widen(
                    requireNonNull(samples.get(lowest).exactNumber()),
                    requireNonNull(samples.get(highest).exactNumber()));
            totals.scaledSum += sum * SCALE;
            totals.count += count;
        }
        return totals;
    }

    public void add(Number value) {
        widen(value, value);
        scaledSum += value.doubleValue() * SCALE;
        count++;
    }

    public void add(Totals other) {
        if (other.count > 0) {
            widen(other.min, other.max);
            scaledSum += other.scaledSum;
            count += other.count;
        }
    }

    public long count() {
        return count;
    }

    public Number min() {
        return min;
    }

    public Number max() {
        return max;
    }

    public double mean() {
        return Math.min(Math.max(scaledSum / (double) count / SCALE, min.doubleValue()), max.doubleValue());
    }

    /** {@code a - b}, also where they are neighbouring 64-bit counts, which are the same as doubles. */
    public static double difference(Number a, Number b) {
        boolean fitDoubles = Math.abs(a.doubleValue()) < 0x1p53 && Math.abs(b.doubleValue()) < 0x1p53;
        if (fitDoubles || a instanceof Double || b instanceof Double) {
            return a.doubleValue() - b.doubleValue();
        }
        return new BigInteger(a.toString())
                .subtract(new BigInteger(b.toString()))
                .doubleValue();
    }

    /** The same for the samples at two places, which have numbers. */
    static double difference(SampleColumns samples, int a, int b) {
        return Math.abs(samples.number(a)) < 0x1p53 && Math.abs(samples.number(b)) < 0x1p53
                ? samples.number(a) - samples.number(b)
                : difference(
                        requireNonNull(samples.get(a).exactNumber()),
                        requireNonNull(samples.get(b).exactNumber()));
    }

    void write(ByteSink out) {
        out.unsigned(count).float64(scaledSum);
        out.bytes(SeriesCodec.encode(
                List.of(new Sample(0, min, Quality.GOOD, null), new Sample(0, max, Quality.GOOD, null))));
    }

    static Totals read(ByteSource in) {
        var totals = new Totals();
        totals.count = in.unsigned();
        totals.scaledSum = in.float64();
        List<Sample> extremes = SeriesCodec.decode(in.bytes());
        totals.min = requireNonNull(extremes.get(0).exactNumber());
        totals.max = requireNonNull(extremes.get(1).exactNumber());
        return totals;
    }

    private void widen(Number low, Number high) {
        if (count == 0 || difference(low, min) < 0) {
            min = low;
        }
        if (count == 0 || difference(high, max) > 0) {
            max = high;
        }
    }
}
