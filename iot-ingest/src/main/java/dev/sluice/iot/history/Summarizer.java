package dev.sluice.iot.history;

import dev.sluice.iot.value.SampleColumns;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
    private static final String OF_DAY = " FROM history_blocks b WHERE first_at >= :dayStart AND first_at < :to";

    private record Due(long point, Day day, long from) {}

    private final JdbcClient jdbc;

    Summarizer(JdbcClient jdbc) {
        this.jdbc = jdbc;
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
            values += due.point() == EVERY_POINT ? listPoints(due) : summarize(due);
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

    /** It reads a whole day, so it ends the turn. */
    private long listPoints(Due due) {
        onDay(
                        "INSERT INTO history_unsummarized SELECT point_id, :day, 0, now()" + OF_DAY
                                + " GROUP BY point_id HAVING sum(count) >= " + LEAST_VALUES + " ON CONFLICT DO NOTHING",
                        due)
                .param("day", due.day().number())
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
        return onDay("SELECT coalesce(sum(count), 0)" + OF_DAY + " AND point_id = :point", due)
                .query(Long.class)
                .single();
    }

    private long readInto(List<Quarter> quarters, Due due, long from) {
        var cutter = new Cutter(quarters);
        onDay(
                        "SELECT " + PackedBlock.COLUMNS + OF_DAY
                                + " AND point_id = :point AND last_at >= :from ORDER BY first_at",
                        due)
                .withFetchSize(BLOCKS_AT_ONCE)
                .param("from", from)
                .query(row -> {
                    cutter.add(PackedBlock.of(row).decode(), from);
                });
        cutter.close();
        return cutter.values;
    }

    private JdbcClient.StatementSpec onDay(String sql, Due due) {
        return jdbc.sql(sql)
                .params(Map.of(
                        "point",
                        due.point(),
                        "dayStart",
                        due.day().start(),
                        "to",
                        due.day().end()));
    }

    /** Cuts blocks into quarter hours. */
    private static final class Cutter {

        private final List<Quarter> quarters;
        private SampleColumns open = new SampleColumns();
        private long values;

        Cutter(List<Quarter> quarters) {
            this.quarters = quarters;
        }

        void add(SampleColumns block, long from) {
            values += block.size();
            for (int start = block.placeOf(from); start < block.size(); ) {
                long quarter = Quarter.startOf(block.at(start));
                if (!open.isEmpty() && open.at(0) < quarter) {
                    close();
                }
                int end = block.placeOf(quarter + Quarter.MILLIS);
                open.addFrom(block, start, end);
                start = end;
            }
        }

        void close() {
            if (!open.isEmpty()) {
                quarters.add(Quarter.of(open));
                open = new SampleColumns();
            }
        }
    }
}
