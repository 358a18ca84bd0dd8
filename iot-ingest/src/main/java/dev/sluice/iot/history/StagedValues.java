package dev.sluice.iot.history;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.budget.RequestMemory;
import dev.sluice.iot.value.ByteSink;
import dev.sluice.iot.value.ByteSource;
import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.SeriesCodec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;

/** The staged values of many points, read in one go, since neighbouring points share their rows. */
final class StagedValues {
    private static final int BYTES_FOR_A_POINT = 256 << 10;
    private static final int BYTES_IN_ALL = 4 << 20;
    private static final int ROWS_AT_ONCE = 64;

    private final Map<Long, ByteSink> packed = new HashMap<>();
    private long bytes;

    /** Call it in a transaction, so that rows are streamed. */
    StagedValues(JdbcClient jdbc, long[] points) {
        LongStream.of(points).forEach(point -> packed.put(point, new ByteSink()));
        jdbc.sql("SELECT data FROM history_staged WHERE band = ANY (?) ORDER BY band, id")
                .withFetchSize(ROWS_AT_ONCE)
                .param(LongStream.of(points).map(StagedRow::bandOf).distinct().toArray())
                .query(row -> {
                    byte[] data = row.getBytes(1);
                    RequestMemory.holdAtLeast(2 * bytes + (long) ROWS_AT_ONCE * data.length);
                    StagedRow.readPacked(data, packed::containsKey, this::keep);
                });
    }

    /** In time order. Null if the point has too many to hold, as during a backfill. */
    @Nullable
    List<Sample> of(long point) {
        ByteSink kept = packed.get(point);
        if (kept == null) {
            return null;
        }
        var samples = new ArrayList<Sample>();
        for (var in = new ByteSource(kept.toArray()); in.hasMore(); ) {
            samples.addAll(SeriesCodec.decode(in.bytes()));
        }
        return Series.settle(samples);
    }

    private void keep(long point, byte[] series) {
        ByteSink kept = requireNonNull(packed.get(point));
        if (kept.size() + series.length > BYTES_FOR_A_POINT || bytes + series.length > BYTES_IN_ALL) {
            packed.remove(point);
            return;
        }
        kept.bytes(series);
        bytes += series.length;
    }
}
