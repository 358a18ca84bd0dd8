package dev.sluice.iot.history;

import dev.sluice.iot.value.ByteSink;
import dev.sluice.iot.value.ByteSource;
import dev.sluice.iot.value.Quality;
import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.SampleColumns;
import dev.sluice.iot.value.SeriesCodec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A quarter hour of one point's samples. Every time zone's days and hours begin on a quarter hour. The samples at its
 * two ends stay as they are, since what they count for depends on their neighbours, and the others are summed up.
 *
 * @param edges the first {@link #HEAD} and the last {@link #TAIL} samples, or all if there is no middle
 */
public record Quarter(List<Sample> edges, @Nullable Middle middle) {
    public static final long MILLIS = Duration.ofMinutes(15).toMillis();
    public static final int HEAD = 2;

    private static final int TAIL = 3;
    private static final int VERSION = 2;

    /**
     * The samples between the head and the tail.
     *
     * @param heldMillis how long numbers held, from the head's last sample to the tail's first
     * @param area each of those numbers times its milliseconds, times {@link Totals#SCALE}
     * @param longestStep between any two samples of the quarter hour
     * @param steady whether the quarter's numbers never fall
     */
    public record Middle(Totals totals, long heldMillis, double area, long longestStep, boolean steady, Leaps leaps) {}

    public static long startOf(long at) {
        return at - Math.floorMod(at, MILLIS);
    }

    public boolean hasNumbersAtItsEnds() {
        for (Sample edge : edges) {
            if (edge.value() == null) {
                return false;
            }
        }
        return true;
    }

    public long start() {
        return startOf(edges.get(0).at());
    }

    /** {@code samples} are settled, and lie in one quarter hour. */
    public static Quarter of(SampleColumns samples) {
        Quarter outline = outline(samples, 0, samples.size());
        Middle middle = outline.middle();
        if (middle == null) {
            return outline;
        }
        var numbers = new SampleColumns(samples.size());
        boolean steady = true;
        for (int i = 0; i < samples.size(); i++) {
            if (!Double.isNaN(samples.number(i))) {
                numbers.addFrom(samples, i);
                steady &=
                        numbers.size() == 1 || Totals.difference(numbers, numbers.size() - 1, numbers.size() - 2) >= 0;
            }
        }
        return new Quarter(
                outline.edges(),
                new Middle(
                        middle.totals(),
                        middle.heldMillis(),
                        middle.area(),
                        middle.longestStep(),
                        steady,
                        Leaps.of(numbers)));
    }

    /** Of the samples at any range of places, and without what only a counter needs. */
    public static Quarter outline(SampleColumns samples, int from, int to) {
        int tail = to - TAIL;
        if (tail <= from + HEAD) {
            return new Quarter(
                    samples.subList(from, to).stream().map(Quarter::bare).toList(), null);
        }
        double[] numbers = samples.numbers(from, to);
        long held = 0;
        double area = 0;
        long longestStep = 0;
        for (int i = from; i < to - 1; i++) {
            long step = samples.at(i + 1) - samples.at(i);
            double number = numbers[i - from];
            longestStep = Math.max(longestStep, step);
            if (i >= from + HEAD - 1 && i < tail && !Double.isNaN(number)) {
                held += step;
                area += number * Totals.SCALE * (double) step;
            }
        }
        var edges = new ArrayList<Sample>(HEAD + TAIL);
        for (int i = 0; i < HEAD + TAIL; i++) {
            edges.add(bare(samples.get(i < HEAD ? from + i : tail + i - HEAD)));
        }
        return new Quarter(
                edges,
                new Middle(
                        Totals.of(samples, from + HEAD, Arrays.copyOfRange(numbers, HEAD, tail - from)),
                        held,
                        area,
                        longestStep,
                        false,
                        Leaps.NONE));
    }

    /** Gives the samples and the middle in their order, and returns whether the reader wants more. */
    public boolean play(SeriesReader reader) {
        for (int i = 0; i < edges.size(); i++) {
            if (i == HEAD && middle != null) {
                reader.add(middle);
            }
            if (!reader.test(edges.get(i))) {
                return false;
            }
        }
        return true;
    }

    static byte[] encode(List<Quarter> day) {
        var out = new ByteSink().octet(VERSION);
        for (Quarter quarter : day) {
            Middle middle = quarter.middle();
            out.bytes(SeriesCodec.encode(quarter.edges())).octet(middle == null ? 0 : 1);
            if (middle != null) {
                middle.totals().write(out);
                out.unsigned(middle.heldMillis())
                        .float64(middle.area())
                        .unsigned(middle.longestStep())
                        .octet(middle.steady() ? 1 : 0);
                middle.leaps().write(out);
            }
        }
        return out.toArray();
    }

    static List<Quarter> decode(byte[] data) {
        var in = new ByteSource(data);
        in.expectVersion(VERSION, "a day's summary");
        var day = new ArrayList<Quarter>();
        while (in.hasMore()) {
            List<Sample> edges = SeriesCodec.decode(in.bytes());
            Middle middle = in.octet() == 0
                    ? null
                    : new Middle(
                            Totals.read(in),
                            in.unsigned(),
                            in.float64(),
                            in.unsigned(),
                            in.octet() == 1,
                            Leaps.read(in));
            day.add(new Quarter(edges, middle));
        }
        return day;
    }

    /** Without text, which no aggregate needs. */
    static Sample bare(Sample sample) {
        return new Sample(sample.at(), sample.exactNumber(), Quality.GOOD, null);
    }
}
