package dev.sluice.iot.history;

import dev.sluice.core.budget.RequestMemory;
import dev.sluice.iot.value.ReadingColumns;
import dev.sluice.iot.value.SampleColumns;
import io.netty.util.collection.LongObjectHashMap;
import io.netty.util.collection.LongObjectMap;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;

/** The staged values of many points, read in one go, since neighbouring points share their rows. */
final class StagedValues {

    private static final int SAMPLES_OF_A_POINT = 50_000;
    private static final int BYTES_IN_ALL = 8 << 20;
    private static final int ROWS_AT_ONCE = 64;

    private final LongObjectMap<SampleColumns> byPoint = new LongObjectHashMap<>();
    private long bytes;

    /** Call it in a transaction, so that rows are streamed. */
    StagedValues(JdbcClient jdbc, long[] points) {
        LongStream.of(points).forEach(point -> byPoint.put(point, new SampleColumns()));
        jdbc.sql("SELECT data FROM history_staged WHERE band = ANY (?) ORDER BY band, id")
                .withFetchSize(ROWS_AT_ONCE)
                .param(LongStream.of(points).map(StagedRow::bandOf).distinct().toArray())
                .query(row -> {
                    keep(StagedRow.decode(row.getBytes(1)));
                });
    }

    /** Settled. Null if the point has too many to hold, as during a backfill. */
    @Nullable
    SampleColumns of(long point) {
        SampleColumns kept = byPoint.get(point);
        return kept == null ? null : Series.settle(kept);
    }

    private void keep(ReadingColumns readings) {
        for (int i = 0; i < readings.size(); i++) {
            SampleColumns kept = byPoint.get(readings.point(i));
            if (kept != null && (kept.size() == SAMPLES_OF_A_POINT || bytes > BYTES_IN_ALL)) {
                byPoint.remove(readings.point(i));
            } else if (kept != null) {
                kept.addFrom(readings.samples(), i);
                bytes += readings.samples().heapBytes(i);
            }
        }
        RequestMemory.holdAtLeast(bytes + readings.heapBytes());
    }
}
