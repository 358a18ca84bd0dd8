package dev.sluice.iot.history;

import dev.sluice.iot.value.ColumnCodec;
import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.SampleColumns;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;

/** Operations on the samples of one point. A settled series is in time order, and has no time twice. */
final class Series {

    /** Bounds what one late value makes the compactor rewrite, and what one read has to unpack. */
    private static final int BLOCK_WEIGHT = 32 * 1024;

    private static final int SAMPLE_WEIGHT = 8;

    private Series() {}

    /** Of samples with one time it keeps the one that came first. It may return what it was given. */
    static SampleColumns settle(SampleColumns inArrivalOrder) {
        if (isSettled(inArrivalOrder)) {
            return inArrivalOrder;
        }
        // A time and a place share one number, which sorts far faster than objects do.
        long[] keys = new long[inArrivalOrder.size()];
        Arrays.setAll(keys, i -> inArrivalOrder.at(i) * ColumnCodec.MOST_SAMPLES + i);
        Arrays.sort(keys);
        var settled = new SampleColumns(keys.length);
        for (long key : keys) {
            int place = Math.floorMod(key, ColumnCodec.MOST_SAMPLES);
            if (settled.isEmpty() || lastAt(settled) != inArrivalOrder.at(place)) {
                settled.addFrom(inArrivalOrder, place);
            }
        }
        return settled;
    }

    /** The part of a settled series from {@code from} up to but not including {@code to}. */
    static SampleColumns between(SampleColumns settled, long from, long to) {
        return settled.slice(settled.placeOf(from), settled.placeOf(Math.max(from, to)));
    }

    /** Joins two series. Where both have a time, {@code earlier} wins. */
    static SampleColumns merge(SampleColumns earlier, SampleColumns later) {
        if (earlier.isEmpty()) {
            return settle(later);
        }
        var all = new SampleColumns(earlier.size() + later.size());
        all.addFrom(earlier, 0, earlier.size());
        all.addFrom(later, 0, later.size());
        return settle(all);
    }

    /** The samples of a settled series at whose times another has none. */
    static SampleColumns without(SampleColumns series, SampleColumns others) {
        var rest = new SampleColumns(series.size());
        for (int i = 0; i < series.size(); i++) {
            int place = others.placeOf(series.at(i));
            if (place == others.size() || others.at(place) != series.at(i)) {
                rest.addFrom(series, i);
            }
        }
        return rest;
    }

    /** Cuts a series into as few blocks as their size allows, of about equal size. */
    static List<SampleColumns> split(SampleColumns samples) {
        long total = 0;
        for (int i = 0; i < samples.size(); i++) {
            total += SAMPLE_WEIGHT + samples.textBytes(i);
        }
        long share = total / (1 + total / BLOCK_WEIGHT) + 1;
        var blocks = new ArrayList<SampleColumns>();
        int start = 0;
        long weight = 0;
        for (int end = 1; end <= samples.size(); end++) {
            weight += SAMPLE_WEIGHT + samples.textBytes(end - 1);
            if (weight >= share || end == samples.size()) {
                blocks.add(samples.slice(start, end));
                start = end;
                weight = 0;
            }
        }
        return blocks;
    }

    static long lastAt(SampleColumns samples) {
        return samples.at(samples.size() - 1);
    }

    /** Gives a reader the part of some blocks and settled staged samples that lies in a range, and returns whether it wants more. */
    static boolean play(List<PackedBlock> blocks, SampleColumns staged, long from, long to, Predicate<Sample> reader) {
        long position = from;
        for (PackedBlock block : blocks) {
            long end = Math.min(to, block.lastAt() + 1);
            if (end <= position || block.firstAt() >= to) {
                continue;
            }
            SampleColumns newcomers = between(staged, position, end);
            if (!play(newcomers.isEmpty() ? block.decode() : merge(block.decode(), newcomers), position, end, reader)) {
                return false;
            }
            position = end;
        }
        return position >= to || play(staged, position, to, reader);
    }

    private static boolean play(SampleColumns settled, long from, long to, Predicate<Sample> reader) {
        return reader instanceof SeriesReader quick
                ? quick.take(settled, settled.placeOf(from), settled.placeOf(to))
                : SeriesReader.oneByOne(reader, settled, settled.placeOf(from), settled.placeOf(to));
    }

    private static boolean isSettled(SampleColumns samples) {
        for (int i = 1; i < samples.size(); i++) {
            if (samples.at(i) <= samples.at(i - 1)) {
                return false;
            }
        }
        return true;
    }
}
