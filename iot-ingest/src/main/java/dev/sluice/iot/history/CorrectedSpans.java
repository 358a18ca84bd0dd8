package dev.sluice.iot.history;

import dev.sluice.iot.value.Quality;
import dev.sluice.iot.value.Sample;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.springframework.jdbc.core.simple.JdbcClient;

/** The stretches of one point's history that read as bad. */
final class CorrectedSpans {
    static final CorrectedSpans NONE = new CorrectedSpans();

    private record Span(long to, String reason) {}

    /** By start. They don't overlap. */
    private final NavigableMap<Long, Span> spans = new TreeMap<>();

    /** Only points that have corrections are keys. */
    static Map<Long, CorrectedSpans> of(JdbcClient jdbc, long... points) {
        var byPoint = new HashMap<Long, CorrectedSpans>();
        jdbc.sql(
                        "SELECT point_id, from_at, to_at, reason FROM value_corrections WHERE point_id = ANY (?) ORDER BY from_at, to_at")
                .param(points)
                .query(row -> {
                    byPoint.computeIfAbsent(row.getLong(1), point -> new CorrectedSpans())
                            .append(row.getLong(2), row.getLong(3), row.getString(4));
                });
        return byPoint;
    }

    Sample apply(Sample sample) {
        Map.Entry<Long, Span> span = spans.isEmpty() ? null : spans.floorEntry(sample.at());
        if (span == null || span.getValue().to() <= sample.at()) {
            return sample;
        }
        return new Sample(
                sample.at(), sample.value(), Quality.BAD, span.getValue().reason());
    }

    boolean overlap(long from, long to) {
        Map.Entry<Long, Span> last = spans.lowerEntry(to);
        return last != null && last.getValue().to() > from;
    }

    private void append(long from, long to, String reason) {
        long start = spans.isEmpty()
                ? from
                : Math.max(from, spans.lastEntry().getValue().to());
        if (start < to) {
            spans.put(start, new Span(to, "Corrected: " + reason));
        }
    }
}
