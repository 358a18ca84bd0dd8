package dev.sluice.iot.history;

import dev.sluice.iot.value.ByteSink;
import dev.sluice.iot.value.ByteSource;
import dev.sluice.iot.value.ColumnCodec;
import dev.sluice.iot.value.PackedLongs;
import dev.sluice.iot.value.SampleColumns;
import dev.sluice.iot.value.SeriesCodec;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * A row of {@code history_blocks}, still packed.
 *
 * @param sharedTimes null if its data holds its times
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record PackedBlock(long firstAt, long lastAt, byte[] data, byte @Nullable [] sharedTimes) {

    /** Of the blocks {@code b}. The query's bounds keep the search for shared times to their partitions. */
    static final String COLUMNS = """
            b.first_at, b.last_at, b.data, CASE WHEN b.times IS NOT NULL THEN (
                SELECT t.data FROM history_blocks t
                WHERE (t.point_id, t.first_at) = (b.times, b.first_at) AND t.first_at >= :dayStart AND t.first_at < :to) END AS times""";

    private static final int VERSION = 2;

    static PackedBlock of(ResultSet row) throws SQLException {
        return new PackedBlock(
                row.getLong("first_at"), row.getLong("last_at"), row.getBytes("data"), row.getBytes("times"));
    }

    static byte[] timesOf(SampleColumns samples) {
        var out = new ByteSink();
        ColumnCodec.writeTimes(out, samples);
        return out.toArray();
    }

    /** {@code times} are from {@link #timesOf}, or none if they are shared. */
    static byte[] encode(SampleColumns samples, byte[] times) {
        var out = new ByteSink().octet(VERSION).unsigned(samples.size()).raw(times);
        ColumnCodec.writeValues(out, samples);
        return out.toArray();
    }

    SampleColumns decode() {
        var in = new ByteSource(data);
        if (in.expectVersion(SeriesCodec.VERSION, VERSION, "a history block") == SeriesCodec.VERSION) {
            return SampleColumns.of(SeriesCodec.decode(data));
        }
        int count = in.count(ColumnCodec.MOST_SAMPLES);
        return ColumnCodec.readValues(
                in, PackedLongs.read(sharedTimes == null ? in : new ByteSource(sharedTimes), count));
    }

    int bytes() {
        return data.length + (sharedTimes == null ? 0 : sharedTimes.length);
    }
}
