package dev.sluice.iot.history;

import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.lease.Lease;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.pipeline.ingest.Pass;
import dev.sluice.iot.pipeline.ingest.Shard;
import dev.sluice.iot.pipeline.ingest.ValueStore;
import dev.sluice.iot.value.ReadingColumns;
import dev.sluice.iot.value.ValueBatch;
import dev.sluice.iot.value.ValueSettings;
import io.netty.util.collection.LongObjectHashMap;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.springframework.core.annotation.Order;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** The history stage. It only appends; repeats are weeded out on reading and on compaction. */
@Component
@ConditionalOnRole(Role.PIPELINE)
@Order(1)
class HistoryWriter implements ValueStore {

    /** A band with this many staged values is compacted at once, since every read of its points scans them. */
    private static final int CROWDED = 100_000;

    /** Bounds what a read holds of one row. */
    private static final int VALUES_IN_A_ROW = 10_000;

    /** A backfill is compacted soon, because nothing more of its time is coming. */
    private static final Duration BACKFILL_AGE = Duration.ofHours(1);

    private static final Duration BACKFILL_WAIT = Duration.ofSeconds(15);

    private record Row(long band, ReadingColumns readings, LongSummaryStatistics times) {

        static Row of(ReadingColumns readings) {
            return new Row(
                    StagedRow.bandOf(readings.point(0)),
                    readings,
                    IntStream.range(0, readings.size())
                            .mapToLong(readings.samples()::at)
                            .summaryStatistics());
        }
    }

    private final JdbcClient jdbc;
    private final ValueSettings settings;

    HistoryWriter(JdbcClient jdbc, ValueSettings settings) {
        this.jdbc = jdbc;
        this.settings = settings;
    }

    @Override
    public Consumer<Pass> open(Shard shard, Lease lease) {
        var stagedByBand = new HashMap<Long, Integer>();
        return pass -> {
            List<Row> rows = rowsOf(pass.batches());
            if (!rows.isEmpty()) {
                insert(
                        rows,
                        rows.stream()
                                .mapToLong(row -> waitOf(row, stagedByBand))
                                .toArray());
            }
        };
    }

    private static List<Row> rowsOf(List<ValueBatch> batches) {
        var all = new ArrayList<ReadingColumns>();
        var open = new LongObjectHashMap<ReadingColumns>();
        for (ValueBatch batch : batches) {
            ReadingColumns readings = batch.readings();
            for (int from = 0, to = 0; from < readings.size(); from = to) {
                long band = StagedRow.bandOf(readings.point(from));
                while (to < readings.size() && StagedRow.bandOf(readings.point(to)) == band) {
                    to++;
                }
                ReadingColumns row = open.get(band);
                if (row == null || row.size() >= VALUES_IN_A_ROW) {
                    row = new ReadingColumns();
                    open.put(band, row);
                    all.add(row);
                }
                row.addFrom(readings, from, to);
            }
        }
        return all.stream().map(Row::of).toList();
    }

    private long waitOf(Row row, Map<Long, Integer> stagedByBand) {
        if (stagedByBand.merge(row.band(), row.readings().size(), Integer::sum) >= CROWDED) {
            stagedByBand.remove(row.band());
            return 0;
        }
        long usual = settings.settleAfter().toMillis();
        boolean backfill = row.times().getMax() < InstallationTime.millis() - BACKFILL_AGE.toMillis();
        return backfill ? Math.min(usual, BACKFILL_WAIT.toMillis()) : usual;
    }

    private void insert(List<Row> rows, long[] waits) {
        jdbc.sql("""
                INSERT INTO history_staged (band, first_at, last_at, count, data, settle_by)
                SELECT band, first_at, last_at, count, data, now() + wait * interval '1 millisecond'
                FROM unnest(?::bigint[], ?::bigint[], ?::bigint[], ?::int[], ?::bytea[], ?::bigint[])
                    AS new (band, first_at, last_at, count, data, wait)""")
                .param(rows.stream().mapToLong(Row::band).toArray())
                .param(rows.stream().mapToLong(row -> row.times().getMin()).toArray())
                .param(rows.stream().mapToLong(row -> row.times().getMax()).toArray())
                .param(rows.stream().mapToInt(row -> row.readings().size()).toArray())
                .param(rows.stream()
                        .map(row -> StagedRow.encode(row.readings()))
                        .toArray(byte[][]::new))
                .param(waits)
                .update();
    }
}
