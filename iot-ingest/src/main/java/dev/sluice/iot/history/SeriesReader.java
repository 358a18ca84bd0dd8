package dev.sluice.iot.history;

import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.SampleColumns;
import java.util.function.Predicate;

/** Takes one point's samples in time order, with summaries in place of those that it doesn't need one by one. */
public interface SeriesReader extends Predicate<Sample> {
    boolean canUse(Quarter quarter);

    /** Comes between the head and the tail of a quarter hour that it can use. */
    void add(Quarter.Middle middle);

    /** Takes the samples at a range of places, and returns whether it wants more. */
    boolean take(SampleColumns samples, int from, int to);

    static boolean oneByOne(Predicate<Sample> reader, SampleColumns samples, int from, int to) {
        for (int i = from; i < to; i++) {
            if (!reader.test(samples.get(i))) {
                return false;
            }
        }
        return true;
    }
}
