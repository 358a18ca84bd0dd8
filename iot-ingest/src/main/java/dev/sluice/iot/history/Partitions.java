package dev.sluice.iot.history;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Adds and drops the partitions of {@code history_blocks}, each of a day or a week. Callers hold the compactor's lock. */
final class Partitions {

    private static final Logger log = LoggerFactory.getLogger(Partitions.class);

    private static final String PREFIX = "history_blocks_";
    private static final int WEEK = 7;

    /** Each partition costs space and planning time. From this retention on, a week's keeps at most a tenth more. */
    private static final Duration RETENTION_FOR_WEEKS = Duration.ofDays(10L * WEEK);

    /** Its name ends with its last day. */
    private record Range(Day first, Day last) {

        static Range weekOf(Day day) {
            long first = day.number() - Math.floorMod(day.number(), WEEK);
            return new Range(new Day(first), new Day(first + WEEK - 1));
        }

        String table() {
            return PREFIX + (first.equals(last) ? "" : first.digits() + "_") + last.digits();
        }
    }

    private final JdbcClient jdbc;
    private final boolean byWeek;

    Partitions(JdbcClient jdbc, Duration retention) {
        this.jdbc = jdbc;
        this.byWeek = retention.compareTo(RETENTION_FOR_WEEKS) >= 0;
    }

    /** Returns the name of the partition that holds the day. */
    String ensure(Day day) {
        Range week = Range.weekOf(day);
        List<String> ofWeek = tablesEnding(week.first(), week.last());
        Range range = ofWeek.contains(week.table()) || (byWeek && ofWeek.isEmpty()) ? week : new Range(day, day);
        if (!ofWeek.contains(range.table())) {
            // Attaching, unlike PARTITION OF, doesn't lock out readers. Blocks are packed already, so TOAST needn't
            // try.
            jdbc.sql("""
                    CREATE TABLE %1$s (LIKE history_blocks) WITH (toast_tuple_target = 8160);
                    ALTER TABLE %1$s ALTER data SET STORAGE EXTERNAL;
                    ALTER TABLE history_blocks ATTACH PARTITION %1$s FOR VALUES FROM (%2$s) TO (%3$s)""".formatted(
                            range.table(), range.first().start(), range.last().end()))
                    .update();
        }
        return range.table();
    }

    /** Drops the oldest partition that ends before {@code firstKept}, and says whether there was one. */
    boolean dropOneBefore(Day firstKept) {
        Optional<String> expired = tablesEnding(new Day(0), new Day(firstKept.number() - 1)).stream()
                .findFirst();
        // A drop that waits, as behind a backup, would make every reader wait behind it.
        expired.ifPresent(table -> {
            jdbc.sql("SET LOCAL lock_timeout = '1s'; DROP TABLE " + table).update();
            log.info("Retention deleted a partition of history: {}", table);
        });
        return expired.isPresent();
    }

    private List<String> tablesEnding(Day from, Day through) {
        return jdbc.sql("""
                SELECT relname FROM pg_inherits JOIN pg_class ON oid = inhrelid
                WHERE inhparent = 'history_blocks'::regclass AND right(relname, 8) BETWEEN ? AND ? AND relname ~ ? ORDER BY relname""")
                .params(from.digits(), through.digits(), "^" + PREFIX + "[0-9_]+$")
                .query((row, n) -> row.getString(1))
                .list();
    }
}
