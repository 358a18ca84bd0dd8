package dev.sluice.iot.history;

import dev.sluice.iot.value.ByteSink;
import dev.sluice.iot.value.ByteSource;
import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.SampleColumns;
import dev.sluice.iot.value.SeriesCodec;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The few rises of a quarter hour that dwarf its others, which a counter's judge must see one by one.
 *
 * @param ends the readings before and after each, in time order
 * @param usualRise the largest of the others
 */
public record Leaps(List<Sample> ends, double usualRise) {
    static final Leaps NONE = new Leaps(List.of(), 0);

    private static final int MOST = 4;
    private static final int DWARFS = 10;

    /** Each of {@code readings} has a number. */
    public static Leaps of(SampleColumns readings) {
        double[] rises = new double[MOST + 2];
        int[] places = new int[MOST + 2];
        for (int i = 1; i < readings.size(); i++) {
            double rise = Totals.difference(readings, i, i - 1);
            int rank = MOST + 1;
            for (; rank > 0 && rises[rank - 1] < rise; rank--) {
                rises[rank] = rises[rank - 1];
                places[rank] = places[rank - 1];
            }
            rises[rank] = rise;
            places[rank] = i;
        }
        int count = MOST;
        while (count > 0 && rises[count - 1] <= DWARFS * rises[count]) {
            count--;
        }
        List<Sample> ends = count == 0
                ? List.of()
                : Arrays.stream(places, 0, count)
                        .sorted()
                        .flatMap(place -> IntStream.of(place - 1, place))
                        .mapToObj(place -> Quarter.bare(readings.get(place)))
                        .toList();
        return new Leaps(ends, rises[count]);
    }

    void write(ByteSink out) {
        out.float64(usualRise).bytes(ends.isEmpty() ? new byte[0] : SeriesCodec.encode(ends));
    }

    static Leaps read(ByteSource in) {
        double usualRise = in.float64();
        byte[] ends = in.bytes();
        return new Leaps(ends.length == 0 ? List.of() : SeriesCodec.decode(ends), usualRise);
    }
}
