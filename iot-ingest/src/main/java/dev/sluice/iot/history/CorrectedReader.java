package dev.sluice.iot.history;

import static java.util.Objects.requireNonNull;

import dev.sluice.iot.device.PointId;
import dev.sluice.iot.value.Quality;
import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.SampleColumns;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Reads a point's history as its corrections show it. */
final class CorrectedReader {
    private static final int SAMPLES_AT_ONCE = 20_000;

    private interface Scan {
        void from(long position, Predicate<Sample> reader);
    }

    private final HistoryReader stored;
    private final PointId point;
    private final CorrectedSpans spans;
    private final @Nullable SampleColumns staged;

    /** {@code staged} are the point's staged samples, if they have been read. */
    CorrectedReader(HistoryReader stored, PointId point, CorrectedSpans spans, @Nullable SampleColumns staged) {
        this.stored = stored;
        this.point = point;
        this.spans = spans;
        this.staged = staged;
    }

    static CorrectedReader of(JdbcClient jdbc, HistoryReader stored, PointId point) {
        return new CorrectedReader(
                stored,
                point,
                CorrectedSpans.of(jdbc, point.value()).getOrDefault(point.value(), CorrectedSpans.NONE),
                null);
    }

    /** Returns whether the reader wants more. */
    boolean scan(long from, long to, Predicate<Sample> reader) {
        for (long start = from; start < to; start = spans.endOfSpanAt(start)) {
            CorrectedSpans.Span span = spans.at(start);
            long end = Math.min(to, spans.endOfSpanAt(start));
            Predicate<Sample> multiplying =
                    span.equals(CorrectedSpans.Span.PLAIN) ? reader : sample -> reader.test(span.multiply(sample));
            boolean more = span.cover() == null
                    ? stored.scan(point, point, start, end, staged, multiplying)
                    : scanCovered(span.cover(), start, end, multiplying);
            if (!more) {
                return false;
            }
        }
        return true;
    }

    /** All that is staged has arrived since, because making a correction settles what was. */
    private boolean scanCovered(CorrectedSpans.Cover cover, long from, long to, Predicate<Sample> reader) {
        var later = new Cursor(from, (position, some) -> stored.scan(cover.later(), point, position, to, staged, some));
        var own = new Cursor(
                from,
                cover.reason() == null
                        ? (position, some) -> stored.scan(cover.file(), cover.file(), position, to, null, some)
                        : (position, some) -> stored.scan(point, point, position, to, new SampleColumns(), some));
        for (long at = Math.min(own.next(), later.next()); at < to; at = Math.min(own.next(), later.next())) {
            if (!reader.test(shown(cover, own.take(at), later.take(at)))) {
                return false;
            }
        }
        return true;
    }

    /** A value that only repeats a bad one is as bad. */
    private static Sample shown(CorrectedSpans.Cover cover, @Nullable Sample own, @Nullable Sample later) {
        if (own == null) {
            return requireNonNull(later);
        }
        if (cover.reason() == null) {
            return own;
        }
        return later == null || Objects.equals(later.value(), own.value())
                ? new Sample(own.at(), own.value(), Quality.BAD, cover.reason())
                : later;
    }

    /** Takes the samples of a scan one by one. */
    private static final class Cursor {
        private final Deque<Sample> ahead = new ArrayDeque<>();
        private final Scan scan;
        private long position;

        Cursor(long from, Scan scan) {
            this.position = from;
            this.scan = scan;
        }

        /** The time of the next sample, or the largest there is. */
        long next() {
            if (ahead.isEmpty() && position < Long.MAX_VALUE) {
                scan.from(position, sample -> ahead.add(sample) && ahead.size() < SAMPLES_AT_ONCE);
                position = ahead.size() < SAMPLES_AT_ONCE
                        ? Long.MAX_VALUE
                        : ahead.getLast().at() + 1;
            }
            return ahead.isEmpty() ? Long.MAX_VALUE : ahead.getFirst().at();
        }

        @Nullable
        Sample take(long at) {
            return next() == at ? ahead.remove() : null;
        }
    }
}
