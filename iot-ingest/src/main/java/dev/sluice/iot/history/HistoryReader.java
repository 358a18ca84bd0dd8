package dev.sluice.iot.history;

import dev.sluice.core.budget.RequestMemory;
import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.value.ReadingColumns;
import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.SampleColumns;
import dev.sluice.iot.value.ValueSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Reads a point's history in time order, each time once. It holds no connection between windows. */
@Component
@ConditionalOnRole({Role.API, Role.PIPELINE})
class HistoryReader {

    /** A page needs few blocks and a chart many, so windows start small and grow. */
    private static final int FIRST_WINDOW = 8;

    private static final int LARGEST_WINDOW = 256;

    /** A window also ends where its blocks, or its staged samples, pass these. */
    private static final int BLOCK_BYTES = 1 << 20;

    private static final int STAGED_BYTES = 4 << 20;

    /** A staged row holds other points' values too, so rows are streamed. */
    private static final int ROWS_AT_ONCE = 16;

    /** One statement, so that a compaction can neither hide a value nor show it twice. */
    private static final String WINDOW = """
            WITH blocks AS MATERIALIZED (
                SELECT * FROM (
                    SELECT *, sum(length(data)) OVER (ORDER BY first_at) AS bytes FROM (
                        SELECT * FROM history_blocks
                        WHERE point_id = :point AND first_at >= :dayStart AND first_at < :to AND last_at >= :from
                        ORDER BY first_at LIMIT :blocks) next) sized
                WHERE bytes - length(data) < :bytes),
            reach AS (SELECT CASE WHEN count(*) = :blocks OR max(bytes) >= :bytes THEN least(max(last_at) + 1, :to) ELSE :to END AS until FROM blocks)
            SELECT false AS staged, first_at AS place, until, %s FROM blocks b, reach
            UNION ALL
            SELECT true, id, until, first_at, last_at, data, NULL FROM history_staged, reach
            WHERE :withStaged AND band = :band AND last_at >= :from AND first_at < until
            ORDER BY staged, place""".formatted(PackedBlock.COLUMNS);

    private final JdbcClient jdbc;
    private final TransactionTemplate transactions;
    private final ValueSettings settings;

    HistoryReader(JdbcClient jdbc, TransactionTemplate transactions, ValueSettings settings) {
        this.jdbc = jdbc;
        this.transactions = transactions;
        this.settings = settings;
    }

    /**
     * Gives {@code reader} the samples from {@code from} up to but not including {@code to}, until it returns false.
     *
     * @param series whose blocks to read: the point's own, or a layer of one of its corrections
     * @param staged the point's staged samples, if they were read before this call
     * @return whether the reader wants more
     */
    boolean scan(
            PointId series,
            PointId point,
            long from,
            long to,
            @Nullable SampleColumns staged,
            Predicate<Sample> reader) {
        long position = Math.max(from, settings.earliestAt(InstallationTime.millis()));
        // Who has read the staged samples reads a range to its end.
        int blocks = staged == null ? FIRST_WINDOW : LARGEST_WINDOW;
        while (position < to) {
            var window = new Window(point.value(), position, to);
            load(series, window, blocks, staged == null);
            if (!Series.play(
                    window.blocks,
                    staged == null ? Series.settle(window.staged) : staged,
                    position,
                    window.until,
                    reader)) {
                return false;
            }
            position = window.until;
            blocks = Math.min(blocks * 8, LARGEST_WINDOW);
        }
        return true;
    }

    private void load(PointId series, Window window, int blocks, boolean withStaged) {
        transactions.executeWithoutResult(status -> jdbc.sql(WINDOW)
                .withFetchSize(ROWS_AT_ONCE)
                .param("point", series.value())
                .param("band", StagedRow.bandOf(window.point))
                .param("dayStart", Day.of(window.from).start())
                .param("from", window.from)
                .param("to", window.until)
                .param("blocks", blocks)
                .param("withStaged", withStaged)
                .param("bytes", BLOCK_BYTES)
                .query(row -> {
                    window.add(row.getBoolean("staged"), PackedBlock.of(row), row.getLong("until"));
                }));
    }

    /** A stretch of one point's history. Blocks stay packed until their turn. */
    private static final class Window {
        private final long point;
        private final long from;
        private final List<PackedBlock> blocks = new ArrayList<>();
        private SampleColumns staged = new SampleColumns();
        private long until;
        private long blockBytes;
        private long stagedBytes;

        Window(long point, long from, long to) {
            this.point = point;
            this.from = from;
            this.until = to;
        }

        void add(boolean isStaged, PackedBlock row, long reach) {
            until = Math.min(until, reach);
            if (isStaged) {
                ReadingColumns readings = StagedRow.decode(row.data());
                for (int i = 0; i < readings.size(); i++) {
                    if (readings.point(i) == point) {
                        stage(readings.samples(), i);
                    }
                }
            } else {
                blocks.add(row);
                blockBytes += row.bytes();
            }
            RequestMemory.holdAtLeast(blockBytes + stagedBytes + (long) ROWS_AT_ONCE * row.bytes());
        }

        /** When there are too many, the later half waits for the next window. */
        private void stage(SampleColumns samples, int place) {
            if (samples.at(place) < from || samples.at(place) >= until) {
                return;
            }
            staged.addFrom(samples, place);
            stagedBytes += samples.heapBytes(place);
            if (stagedBytes > STAGED_BYTES) {
                SampleColumns settled = Series.settle(staged);
                int kept = (settled.size() + 1) / 2;
                until = kept < settled.size() ? settled.at(kept) : until;
                staged = settled.slice(0, kept);
                stagedBytes = staged.heapBytes();
            }
        }
    }
}
