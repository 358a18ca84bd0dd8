package dev.sluice.iot.history;

import dev.sluice.iot.value.ByteSink;
import dev.sluice.iot.value.ByteSource;
import dev.sluice.iot.value.ColumnCodec;
import dev.sluice.iot.value.ReadingColumns;
import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.SeriesCodec;
import java.util.List;
import java.util.function.Function;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * What arrived within about a second for a band of neighbouring points. A row per band keeps writes few whether devices have one
 * point or thousands, and keeps a read of one point from wading through all the others.
 */
final class StagedRow {

    /** Part of the stored format: rows are looked up by band. */
    private static final int BAND_BITS = 7;

    /** Each point, with its samples from {@link SeriesCodec}. */
    private static final int AS_SERIES = 1;

    private static final int AS_COLUMNS = 2;

    private StagedRow() {}

    static long bandOf(long point) {
        return point >> BAND_BITS;
    }

    static byte[] encode(ReadingColumns readings) {
        var out = new ByteSink().octet(AS_COLUMNS);
        ColumnCodec.write(out, readings);
        return out.toArray();
    }

    static ReadingColumns decode(byte[] data) {
        return decode(data, SeriesCodec::decode);
    }

    /** The readings have no names. */
    static ReadingColumns decode(byte[] data, Function<byte[], List<Sample>> seriesDecoder) {
        var in = new ByteSource(data);
        if (in.expectVersion(AS_SERIES, AS_COLUMNS, "a staged history row") == AS_COLUMNS) {
            return ColumnCodec.read(in);
        }
        var readings = new ReadingColumns();
        while (in.hasMore()) {
            long point = in.unsigned();
            seriesDecoder
                    .apply(in.bytes())
                    .forEach(sample -> readings.next(point, "").add(sample));
        }
        return readings;
    }

    /** Stages one series for the compactor's next turn. {@code packed} is from {@link SeriesCodec}. */
    static void insert(JdbcClient jdbc, BlockSpan span, byte[] packed) {
        jdbc.sql(
                        "INSERT INTO history_staged (band, first_at, last_at, count, data, settle_by) VALUES (?, ?, ?, ?, ?, now())")
                .params(
                        bandOf(span.point()),
                        span.firstAt(),
                        span.lastAt(),
                        span.count(),
                        new ByteSink()
                                .octet(AS_SERIES)
                                .unsigned(span.point())
                                .bytes(packed)
                                .toArray())
                .update();
    }
}
