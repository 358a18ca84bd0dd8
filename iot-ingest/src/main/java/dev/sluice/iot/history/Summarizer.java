package dev.sluice.iot.history;

import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.SeriesCodec;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Keeps the summaries of busy points up with their blocks. Callers hold the compactor's lock. */
final class Summarizer {
    private static final Logger log = LoggerFactory.getLogger(Summarizer.class);

    /** A day with fewer values is read quickly as it is, and its summary would be nearly as large. */
    private static final int LEAST_VALUES = 5000;

    private static final int DAYS_PER_TURN = 500;
    private static final long VALUES_PER_TURN = 1_000_000;
    private static final int BLOCKS_AT_ONCE = 64;
    private static final long EVERY_POINT = 0;

    private record Due(long point, Day day, long from) {}

    private final JdbcClient jdbc;
    private final Partitions partitions;

    Summarizer(JdbcClient jdbc, Partitions partitions) {
        this.jdbc = jdbc;
        this.partitions = partitions;
    }

    boolean hasWork() {
        return !due(1).isEmpty();
    }

    boolean summarizeSome() {
        long values = 0;
        for (Iterator<Due> rest = due(DAYS_PER_TURN).iterator(); rest.hasNext() && values < VALUES_PER_TURN; ) {
            Due due = rest.next();
            jdbc.sql("DELETE FROM history_unsummarized WHERE point_id = ? AND day = ?")
                    .params(due.point(), due.day().number())
                    .update();
            if (partitions.exists(due.day())) {
                values += due.point() == EVERY_POINT ? listPoints(due.day()) : summarize(due);
            }
        }
        return true;
    }

    private List<Due> due(int most) {
        return jdbc.sql(
                        "SELECT point_id, day, from_at FROM history_unsummarized WHERE due_at <= now() ORDER BY due_at LIMIT ?")
                .param(most)
                .query((row, n) -> new Due(row.getLong(1), new Day(row.getLong(2)), row.getLong(3)))
                .list();
    }

    /** It reads a whole partition, so it ends the turn. */
    private long listPoints(Day day) {
        jdbc.sql("INSERT INTO history_unsummarized SELECT point_id, ?, 0, now() FROM " + day.table()
                        + " GROUP BY point_id HAVING sum(count) >= ? ON CONFLICT DO NOTHING")
                .params(day.number(), LEAST_VALUES)
                .update();
        return VALUES_PER_TURN;
    }

    /** Returns how many values it read. */
    private long summarize(Due due) {
        try {
            Optional<List<Quarter>> stored = jdbc.sql(
                            "SELECT data FROM history_summaries WHERE point_id = ? AND day = ?")
                    .params(due.point(), due.day().number())
                    .query((row, n) -> Quarter.decode(row.getBytes(1)))
                    .optional();
            if (stored.isEmpty() && valuesOf(due) < LEAST_VALUES) {
                return 0;
            }
            long from = stored.isEmpty() ? 0 : Quarter.startOf(due.from());
            var quarters = new ArrayList<>(stored.orElse(List.of()));
            quarters.removeIf(quarter -> quarter.start() >= from);
            long values = readInto(quarters, due, from);
            jdbc.sql(
                            "INSERT INTO history_summaries VALUES (?, ?, ?) ON CONFLICT (point_id, day) DO UPDATE SET data = excluded.data")
                    .params(due.point(), due.day().number(), Quarter.encode(quarters))
                    .update();
            return values;
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            log.error("{} can't be decoded, and stays without a summary: {}", due, e.toString());
            jdbc.sql("DELETE FROM history_summaries WHERE point_id = ? AND day = ?")
                    .params(due.point(), due.day().number())
                    .update();
            return 0;
        }
    }

    private long valuesOf(Due due) {
        return jdbc.sql("SELECT coalesce(sum(count), 0) FROM " + due.day().table() + " WHERE point_id = ?")
                .param(due.point())
                .query(Long.class)
                .single();
    }

    private long readInto(List<Quarter> quarters, Due due, long from) {
        var open = new ArrayList<Sample>();
        var values = new LongAdder();
        jdbc.sql("SELECT data FROM " + due.day().table() + " WHERE point_id = ? AND last_at >= ? ORDER BY first_at")
                .withFetchSize(BLOCKS_AT_ONCE)
                .params(due.point(), from)
                .query(row -> {
                    List<Sample> block = SeriesCodec.decode(row.getBytes(1));
                    values.add(block.size());
                    block.stream().filter(sample -> sample.at() >= from).forEach(sample -> add(sample, open, quarters));
                });
        if (!open.isEmpty()) {
            quarters.add(Quarter.of(open));
        }
        return values.sum();
    }

    private static void add(Sample sample, List<Sample> open, List<Quarter> quarters) {
        if (!open.isEmpty() && Quarter.startOf(sample.at()) > open.get(0).at()) {
            quarters.add(Quarter.of(open));
            open.clear();
        }
        open.add(Quarter.bare(sample));
    }
}
