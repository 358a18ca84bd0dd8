package dev.sluice.iot.history;

import dev.sluice.iot.value.Quality;
import dev.sluice.iot.value.Sample;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Operations on the samples of one point. */
final class Series {

    /** Bounds what one late value makes the compactor rewrite, and what one read has to unpack. */
    private static final int BLOCK_WEIGHT = 32 * 1024;

    private static final int SAMPLE_WEIGHT = 8;

    private Series() {}

    /** Sorts by time, and of samples with one time keeps the one that came first. */
    static List<Sample> settle(List<Sample> inArrivalOrder) {
        var sorted = new ArrayList<>(inArrivalOrder);
        sorted.sort(Sample.BY_TIME);
        var settled = new ArrayList<Sample>(sorted.size());
        for (Sample sample : sorted) {
            if (settled.isEmpty() || settled.get(settled.size() - 1).at() != sample.at()) {
                settled.add(sample);
            }
        }
        return settled;
    }

    /** The part of a settled series that was measured at {@code at} or later. */
    static List<Sample> from(List<Sample> settled, long at) {
        int found = Collections.binarySearch(settled, new Sample(at, null, Quality.GOOD, null), Sample.BY_TIME);
        return settled.subList(found >= 0 ? found : -found - 1, settled.size());
    }

    /** Joins two series. Where both have a time, {@code earlier} wins. */
    static List<Sample> merge(List<Sample> earlier, List<Sample> later) {
        var all = new ArrayList<>(earlier);
        all.addAll(later);
        return settle(all);
    }

    /** Cuts a series into as few blocks as their size allows, of about equal size. */
    static List<List<Sample>> split(List<Sample> samples) {
        long total = samples.stream().mapToLong(Series::weight).sum();
        long share = total / (1 + total / BLOCK_WEIGHT) + 1;
        var blocks = new ArrayList<List<Sample>>();
        int start = 0;
        long weight = 0;
        for (int end = 1; end <= samples.size(); end++) {
            weight += weight(samples.get(end - 1));
            if (weight >= share || end == samples.size()) {
                blocks.add(samples.subList(start, end));
                start = end;
                weight = 0;
            }
        }
        return blocks;
    }

    private static int weight(Sample sample) {
        return SAMPLE_WEIGHT
                + (sample.value() instanceof String text ? text.length() : 0)
                + (sample.reason() == null ? 0 : sample.reason().length());
    }
}
