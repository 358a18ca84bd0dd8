package dev.sluice.iot.history;

import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.ValueSettings;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Reads a point's history in time order, each time once. It holds no connection between windows. */
@Component
@ConditionalOnRole(Role.API)
class HistoryReader {

    /** A page needs few blocks and a chart many, so windows start small and grow. */
    private static final int FIRST_WINDOW = 8;

    private static final int LARGEST_WINDOW = 256;

    /** One statement, so that a compaction can neither hide a value nor show it twice. */
    private static final String WINDOW = """
            WITH blocks AS MATERIALIZED (
                SELECT first_at, last_at, data FROM history_blocks
                WHERE point_id = :point AND first_at >= :dayStart AND first_at < :to AND last_at >= :from
                ORDER BY first_at LIMIT :blocks),
            reach AS (SELECT CASE WHEN count(*) = :blocks THEN least(max(last_at) + 1, :to) ELSE :to END AS until FROM blocks)
            SELECT false AS staged, first_at AS place, data, until FROM blocks, reach
            UNION ALL
            SELECT true, id, data, until FROM history_staged, reach WHERE band = :band AND last_at >= :from AND first_at < until
            ORDER BY staged, place""";

    private final JdbcClient jdbc;
    private final ValueSettings settings;

    HistoryReader(JdbcClient jdbc, ValueSettings settings) {
        this.jdbc = jdbc;
        this.settings = settings;
    }

    /** Gives {@code reader} the samples from {@code from} up to but not including {@code to}, until it returns false. */
    void scan(PointId point, long from, long to, Predicate<Sample> reader) {
        long position = Math.max(from, settings.earliestAt(System.currentTimeMillis()));
        for (int blocks = FIRST_WINDOW; position < to; blocks = Math.min(blocks * 8, LARGEST_WINDOW)) {
            var window = new Window(point.value(), position, to);
            jdbc.sql(WINDOW)
                    .param("point", point.value())
                    .param("band", StagedRow.bandOf(point.value()))
                    .param("dayStart", Day.of(position).start())
                    .param("from", position)
                    .param("to", to)
                    .param("blocks", blocks)
                    .query(row -> {
                        window.add(row.getBoolean("staged"), row.getBytes("data"), row.getLong("until"));
                    });
            if (!window.play(reader)) {
                return;
            }
            position = window.until;
        }
    }

    /** A stretch of one point's history. Blocks stay packed until their turn. */
    private static final class Window {
        private final long point;
        private final long from;
        private final List<byte[]> blocks = new ArrayList<>();
        private final List<Sample> staged = new ArrayList<>();
        private long until;

        Window(long point, long from, long to) {
            this.point = point;
            this.from = from;
            this.until = to;
        }

        void add(boolean isStaged, byte[] data, long reach) {
            until = reach;
            if (isStaged) {
                StagedRow.read(data, id -> id == point, (id, samples) -> staged.addAll(samples));
            } else {
                blocks.add(data);
            }
        }

        boolean play(Predicate<Sample> reader) {
            var waiting = new ArrayDeque<>(Series.settle(staged));
            for (byte[] block : blocks) {
                List<Sample> settled = SeriesCodec.decode(block);
                var newcomers = new ArrayList<Sample>();
                while (!waiting.isEmpty()
                        && waiting.element().at()
                                <= settled.get(settled.size() - 1).at()) {
                    newcomers.add(waiting.remove());
                }
                if (!play(newcomers.isEmpty() ? settled : Series.merge(settled, newcomers), reader)) {
                    return false;
                }
            }
            return play(waiting, reader);
        }

        private boolean play(Collection<Sample> samples, Predicate<Sample> reader) {
            for (Sample sample : samples) {
                if (sample.at() >= from && sample.at() < until && !reader.test(sample)) {
                    return false;
                }
            }
            return true;
        }
    }
}
