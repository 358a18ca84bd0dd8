package dev.sluice.iot.history;

import static java.util.Objects.requireNonNull;

import dev.sluice.iot.value.ReadingColumns;
import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.SampleColumns;
import dev.sluice.iot.value.SeriesCodec;
import dev.sluice.iot.value.ValueSettings;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.util.collection.LongObjectHashMap;
import java.sql.ResultSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Moves the staged values of a band into blocks. Callers hold the compactor's lock. */
final class Compaction {
    /** Bounds the heap that one transaction needs. */
    private static final int VALUES_PER_TURN = 200_000;

    private static final int BYTES_PER_TURN = 8 << 20;

    private final JdbcClient jdbc;
    private final Partitions partitions;
    private final DamagedHistory damaged;
    private final Counter compacted;

    Compaction(JdbcClient jdbc, ValueSettings settings, MeterRegistry meters) {
        this.jdbc = jdbc;
        this.partitions = new Partitions(jdbc, settings.historyRetention());
        this.damaged = new DamagedHistory(jdbc, meters);
        this.compacted = meters.counter("sluice.history.compacted");
    }

    /** Takes turns until all that is staged for these points now is in blocks. False if {@code turn} didn't get its turn. */
    boolean settle(long[] points, LongPredicate turn) {
        Map<Long, Long> lastStaged = new HashMap<>();
        jdbc.sql("SELECT band, max(id) FROM history_staged WHERE band = ANY (?) GROUP BY band")
                .param(LongStream.of(points).map(StagedRow::bandOf).distinct().toArray())
                .query(row -> {
                    lastStaged.put(row.getLong(1), row.getLong(2));
                });
        for (Map.Entry<Long, Long> band : lastStaged.entrySet()) {
            while (jdbc.sql("SELECT FROM history_staged WHERE band = ? AND id <= ? LIMIT 1")
                    .params(band.getKey(), band.getValue())
                    .query(ResultSet::next)) {
                if (!turn.test(band.getKey())) {
                    return false;
                }
            }
        }
        return true;
    }

    /** Takes the oldest rows, and returns how many of their values it dropped for being from before {@code earliest}. */
    long compact(long band, long earliest) {
        // Oldest rows first, so that of two values with one time the first is the one that reaches a block.
        List<byte[]> rows = jdbc.sql("""
                WITH taken AS (
                    DELETE FROM history_staged WHERE band = :band AND id = ANY (ARRAY(
                        SELECT id FROM (
                            SELECT id, sum(count) OVER w - count AS values_before, sum(length(data)) OVER w - length(data) AS bytes_before
                            FROM history_staged WHERE band = :band WINDOW w AS (ORDER BY id) ORDER BY id LIMIT 20000) oldest
                        WHERE values_before < :values AND bytes_before < :bytes))
                    RETURNING id, data)
                SELECT data FROM taken ORDER BY id""")
                .param("band", band)
                .param("values", VALUES_PER_TURN)
                .param("bytes", BYTES_PER_TURN)
                .query((row, n) -> row.getBytes(1))
                .list();
        return add(samplesOf(band, rows), earliest);
    }

    void add(long point, SampleColumns samples) {
        add(new HashMap<>(Map.of(point, samples)), 0);
    }

    private long add(Map<Long, SampleColumns> byPoint, long earliest) {
        divert(byPoint);
        var expired = new LongAdder();
        byDay(byPoint, earliest, expired)
                .forEach((day, samples) -> new BlockStore(jdbc, day, partitions.ensure(day), damaged).add(samples));
        compacted.increment(byPoint.values().stream().mapToInt(List::size).sum());
        return expired.sum();
    }

    /** The point has nothing staged at these times. */
    void remove(long point, SampleColumns samples) {
        byDay(Map.of(point, samples), 0, new LongAdder())
                .forEach((day, own) -> new BlockStore(jdbc, day, partitions.ensure(day), damaged)
                        .remove(point, requireNonNull(own.get(point))));
    }

    private Map<Long, SampleColumns> samplesOf(long band, List<byte[]> rows) {
        Function<byte[], List<Sample>> seriesDecoder =
                series -> damaged.decode("A staged series of band " + band, series, SeriesCodec::decode)
                        .orElse(List.of());
        var byPoint = new LongObjectHashMap<SampleColumns>();
        for (byte[] row : rows) {
            ReadingColumns readings = damaged.decode(
                            "A staged row of band " + band, row, data -> StagedRow.decode(data, seriesDecoder))
                    .orElseGet(ReadingColumns::new);
            for (int i = 0; i < readings.size(); i++) {
                if (!byPoint.containsKey(readings.point(i))) {
                    byPoint.put(readings.point(i), new SampleColumns());
                }
                byPoint.get(readings.point(i)).addFrom(readings.samples(), i);
            }
        }
        return new TreeMap<>(byPoint);
    }

    private static Map<Day, Map<Long, SampleColumns>> byDay(
            Map<Long, SampleColumns> byPoint, long earliest, LongAdder expired) {
        var byDay = new HashMap<Day, Map<Long, SampleColumns>>();
        byPoint.forEach((point, samples) -> {
            SampleColumns settled = Series.settle(samples);
            int from = settled.placeOf(earliest);
            expired.add(from);
            while (from < settled.size()) {
                Day day = Day.of(settled.at(from));
                int to = settled.placeOf(day.end());
                byDay.computeIfAbsent(day, key -> new TreeMap<>()).put(point, settled.slice(from, to));
                from = to;
            }
        });
        return byDay;
    }

    /** Values in a stretch that has been set aside go to its correction's own series. */
    private void divert(Map<Long, SampleColumns> byPoint) {
        CorrectedSpans.of(
                        jdbc,
                        byPoint.keySet().stream().mapToLong(Long::longValue).toArray())
                .forEach((point, spans) -> {
                    for (Sample sample : requireNonNull(byPoint.remove(point))) {
                        CorrectedSpans.Cover cover = spans.at(sample.at()).cover();
                        byPoint.computeIfAbsent(
                                        cover == null ? point : cover.later().value(), series -> new SampleColumns())
                                .add(sample);
                    }
                });
    }
}
