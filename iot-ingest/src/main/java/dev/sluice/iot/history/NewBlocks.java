package dev.sluice.iot.history;

import dev.sluice.iot.value.SampleColumns;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Blocks of one day that are to be inserted. Those with the same times share them. */
final class NewBlocks {

    /** Below this, a row of their own would cost more than it saves. */
    private static final int LEAST_SHARED_BYTES = 100;

    /** Today is summed up once an hour, and another day soon after it changes. */
    private static final String INSERT = """
            WITH new AS (SELECT * FROM unnest(?::bigint[], ?::bigint[], ?::bigint[], ?::int[], ?::bytea[], ?::bigint[]) new (point, first_at, last_at, count)),
            blocks AS (INSERT INTO %1$s SELECT * FROM new WHERE count > 0),
            times AS (INSERT INTO %1$s SELECT * FROM new WHERE count = 0 ON CONFLICT DO NOTHING)
            INSERT INTO history_unsummarized AS known
            SELECT point, ?, min(first_at),
                now() + CASE WHEN to_timestamp(min(last_at) / 1000) < now() - interval '1 hour' THEN interval '5 seconds' ELSE interval '1 hour' END
            FROM new WHERE count > 0 GROUP BY point
            ON CONFLICT (point_id, day) DO UPDATE SET from_at = excluded.from_at, due_at = least(known.due_at, excluded.due_at)
            WHERE excluded.from_at < known.from_at""";

    private record Unpacked(long point, SampleColumns samples) {}

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Row(
            BlockSpan span, byte[] data, @Nullable Long times) {}

    private final Map<ByteBuffer, List<Unpacked>> byTimes = new LinkedHashMap<>();

    void add(long point, SampleColumns samples) {
        byTimes.computeIfAbsent(ByteBuffer.wrap(PackedBlock.timesOf(samples)), any -> new ArrayList<>())
                .add(new Unpacked(point, samples));
    }

    void insert(JdbcClient jdbc, String table, Day day) {
        var rows = new ArrayList<Row>();
        byTimes.forEach(
                (times, blocks) -> pack(PackedBlock.timesOf(blocks.get(0).samples()), blocks, rows));
        jdbc.sql(INSERT.formatted(table))
                .param(rows.stream().mapToLong(row -> row.span().point()).toArray())
                .param(rows.stream().mapToLong(row -> row.span().firstAt()).toArray())
                .param(rows.stream().mapToLong(row -> row.span().lastAt()).toArray())
                .param(rows.stream().mapToInt(row -> row.span().count()).toArray())
                .param((Object) rows.stream().map(Row::data).toArray(byte[][]::new))
                .param((Object) rows.stream().map(Row::times).toArray(Long[]::new))
                .param(day.number())
                .update();
    }

    private static void pack(byte[] times, List<Unpacked> blocks, List<Row> rows) {
        SampleColumns any = blocks.get(0).samples();
        // A small block is soon rewritten, and would leave its times behind.
        boolean shared =
                any.size() >= BlockEdit.SMALL_BLOCK && (blocks.size() - 1L) * times.length >= LEAST_SHARED_BYTES;
        Long id = shared ? idOf(times) : null;
        if (id != null) {
            rows.add(new Row(new BlockSpan(id, any.at(0), Series.lastAt(any), 0), times, null));
        }
        for (Unpacked block : blocks) {
            rows.add(new Row(
                    new BlockSpan(block.point(), any.at(0), Series.lastAt(any), any.size()),
                    PackedBlock.encode(block.samples(), shared ? new byte[0] : times),
                    id));
        }
    }

    /** Negative, as no point's is. The same times get the same. */
    private static long idOf(byte[] times) {
        return ByteBuffer.wrap(DigestUtils.sha256(times)).getLong() | Long.MIN_VALUE;
    }
}
