package dev.sluice.iot.history;

import static java.util.Objects.requireNonNull;

import dev.sluice.iot.device.PointId;
import dev.sluice.iot.value.SampleColumns;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Plays a range of one point's history and its surroundings, from summaries where they serve and from blocks elsewhere. */
public final class PointHistory {
    private static final int DAYS_AT_ONCE = 64;
    private static final int MOST_WIDENING = 16;

    /** A reader whose results also depend on what lies outside its range. */
    public interface RangeReader extends SeriesReader {
        /** How much it has seen of what it needs from before its range, where 1 is enough. */
        double preparedness();

        /** Ends the reading. False if its results turn out to depend on what came before its first sample. */
        boolean end();
    }

    /** A reader that needs every sample. */
    public interface SampleReader extends RangeReader {
        @Override
        default boolean canUse(Quarter quarter) {
            return false;
        }

        @Override
        default void add(Quarter.Middle middle) {
            throw new IllegalStateException("It uses no summary");
        }

        @Override
        default boolean take(SampleColumns samples, int from, int to) {
            return SeriesReader.oneByOne(this, samples, from, to);
        }

        @Override
        default boolean end() {
            return true;
        }
    }

    private final PointHistories store;
    private final PointId point;
    private final @Nullable SampleColumns staged;
    private final RangeBlocks together;
    private final CorrectedSpans corrected;
    private final PointHistories.Reach before;
    private final PointHistories.Reach after;

    PointHistory(
            PointHistories store,
            PointId point,
            @Nullable SampleColumns staged,
            RangeBlocks together,
            CorrectedSpans corrected,
            PointHistories.Reach before,
            PointHistories.Reach after) {
        this.store = store;
        this.point = point;
        this.staged = staged;
        this.together = together;
        this.corrected = corrected;
        this.before = before;
        this.after = after;
    }

    /** Starts a new reader further back until one is prepared, and goes on past the range until it wants no more. */
    public <R extends RangeReader> R read(long from, Supplier<R> readers) {
        long start = Quarter.startOf(from);
        PointHistories.Reach reach = before;
        R reader = readers.get();
        play(beginningOf(reach), start, reader);
        for (int blocks = reach.blocks(); reader.preparedness() < 1 && !reach.exhausted(); ) {
            blocks *= (int) Math.min(MOST_WIDENING, 1 + 1.2 / reader.preparedness());
            reach = store.before(point, start, blocks);
            reader = readers.get();
            play(beginningOf(reach), start, reader);
        }
        playOn(start, reader);
        if (!reader.end() && !reach.exhausted()) {
            reader = readers.get();
            playOn(store.earliest(), reader);
            reader.end();
        }
        return reader;
    }

    /** Has its blocks read with other points', as far as it needs them within these bounds. */
    void readWithOthers(long from, long to) {
        if (staged != null && !corrected.overlap(from, to)) {
            together.add(
                    new RangeBlocks.Wanted(point.value(), Math.max(from, beginningOf(before)), Math.min(to, end())));
        }
    }

    public List<Seam> seams() {
        return corrected.seams();
    }

    private void playOn(long start, SeriesReader reader) {
        long end = Math.max(start, end());
        boolean mayFollow = !after.exhausted()
                || staged == null
                || staged.placeOf(end) < staged.size()
                || corrected.overlap(end, Long.MAX_VALUE);
        if (play(start, end, reader) && mayFollow) {
            play(end, store.latest(), reader);
        }
    }

    private long end() {
        return Quarter.startOf(after.at() + Quarter.MILLIS - 1);
    }

    private long beginningOf(PointHistories.Reach reach) {
        if (!reach.exhausted()) {
            return Quarter.startOf(reach.at());
        }
        if (staged == null || corrected.overlap(0, reach.at())) {
            return store.earliest();
        }
        return Quarter.startOf(staged.isEmpty() ? reach.at() : Math.min(reach.at(), staged.at(0)));
    }

    /** Returns whether the reader wants more. */
    private boolean play(long from, long to, SeriesReader reader) {
        var playback = new Playback(Math.max(from, store.earliest()), reader);
        if (playback.position >= to) {
            return true;
        }
        List<PackedBlock> blocks = together.of(point.value(), playback.position, to);
        if (blocks != null) {
            return Series.play(blocks, requireNonNull(staged), playback.position, to, reader);
        }
        long day = Day.of(playback.position).number();
        boolean more = staged != null;
        while (more) {
            List<PointHistories.Summary> days =
                    store.summaries(point, day, Day.of(to - 1).number(), DAYS_AT_ONCE);
            for (PointHistories.Summary summary : days) {
                if (!playback.play(summary, to)) {
                    return false;
                }
                day = summary.day().number() + 1;
            }
            more = days.size() == DAYS_AT_ONCE;
        }
        return playback.scanTo(to);
    }

    private final class Playback {
        private final SeriesReader reader;
        private long position;

        Playback(long position, SeriesReader reader) {
            this.position = position;
            this.reader = reader;
        }

        /** All between a day's first and last unusable quarter hours comes from blocks, so a day costs one scan at most. */
        boolean play(PointHistories.Summary summary, long to) {
            long start = Math.max(summary.day().start(), Quarter.startOf(position + Quarter.MILLIS - 1));
            long end = Quarter.startOf(Math.min(to, summary.until()));
            List<Quarter> quarters = summary.quarters().get();
            LongSummaryStatistics unusable = LongStream.concat(
                            quarters.stream()
                                    .filter(quarter -> !isUsable(quarter))
                                    .mapToLong(Quarter::start),
                            IntStream.range(0, requireNonNull(staged).size())
                                    .mapToLong(staged::at)
                                    .map(Quarter::startOf))
                    .filter(at -> at >= start && at < end)
                    .summaryStatistics();
            if (unusable.getCount() == 0) {
                return play(quarters, start, end);
            }
            return play(quarters, start, unusable.getMin()) && play(quarters, unusable.getMax() + Quarter.MILLIS, end);
        }

        boolean scanTo(long to) {
            return new CorrectedReader(store.reader(), point, corrected, staged).scan(position, to, reader);
        }

        private boolean isUsable(Quarter quarter) {
            return reader.canUse(quarter) && !corrected.overlap(quarter.start(), quarter.start() + Quarter.MILLIS);
        }

        private boolean play(List<Quarter> quarters, long from, long to) {
            if (from >= to) {
                return true;
            }
            if (!scanTo(from)) {
                return false;
            }
            position = to;
            return quarters.stream()
                    .filter(quarter -> quarter.start() >= from && quarter.start() < to)
                    .allMatch(quarter -> quarter.play(reader));
        }
    }
}
