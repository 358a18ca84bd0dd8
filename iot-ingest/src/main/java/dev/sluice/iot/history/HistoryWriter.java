package dev.sluice.iot.history;

import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.lease.Lease;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.pipeline.ingest.Pass;
import dev.sluice.iot.pipeline.ingest.PipelineStage;
import dev.sluice.iot.pipeline.ingest.Shard;
import dev.sluice.iot.pipeline.ingest.StageProcessor;
import dev.sluice.iot.value.Reading;
import dev.sluice.iot.value.ValueBatch;
import dev.sluice.iot.value.ValueSettings;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** The history stage. It only appends; repeats are weeded out on reading and on compaction. */
@Component
@ConditionalOnRole(Role.PIPELINE)
class HistoryWriter implements StageProcessor {

    /** A band with this many staged values is compacted at once, since every read of its points scans them. */
    private static final int CROWDED = 100_000;
    /** A backfill is compacted soon, because nothing more of its time is coming. */
    private static final Duration BACKFILL_AGE = Duration.ofHours(1);

    private static final Duration BACKFILL_WAIT = Duration.ofSeconds(15);

    private final JdbcClient jdbc;
    private final ValueSettings settings;

    HistoryWriter(JdbcClient jdbc, ValueSettings settings) {
        this.jdbc = jdbc;
        this.settings = settings;
    }

    @Override
    public PipelineStage stage() {
        return PipelineStage.HISTORY;
    }

    @Override
    public Consumer<Pass> open(Shard shard, Lease lease) {
        var stagedByBand = new HashMap<Long, Integer>();
        return pass -> {
            Map<Long, StagedRow> rows = rowsOf(pass.batches());
            if (!rows.isEmpty()) {
                insert(
                        rows,
                        rows.entrySet().stream()
                                .mapToLong(row -> waitOf(row.getKey(), row.getValue(), stagedByBand))
                                .toArray());
            }
        };
    }

    private static Map<Long, StagedRow> rowsOf(List<ValueBatch> batches) {
        var rows = new LinkedHashMap<Long, StagedRow>();
        for (ValueBatch batch : batches) {
            for (Reading reading : batch.readings()) {
                rows.computeIfAbsent(StagedRow.bandOf(reading.point().value()), band -> new StagedRow())
                        .add(reading.point(), reading.sample());
            }
        }
        return rows;
    }

    private long waitOf(long band, StagedRow row, Map<Long, Integer> stagedByBand) {
        if (stagedByBand.merge(band, row.count(), Integer::sum) >= CROWDED) {
            stagedByBand.remove(band);
            return 0;
        }
        long usual = settings.settleAfter().toMillis();
        boolean backfill = row.lastAt() < InstallationTime.millis() - BACKFILL_AGE.toMillis();
        return backfill ? Math.min(usual, BACKFILL_WAIT.toMillis()) : usual;
    }

    private void insert(Map<Long, StagedRow> rows, long[] waits) {
        jdbc.sql("""
                INSERT INTO history_staged (band, first_at, last_at, count, data, settle_by)
                SELECT band, first_at, last_at, count, data, now() + wait * interval '1 millisecond'
                FROM unnest(?::bigint[], ?::bigint[], ?::bigint[], ?::int[], ?::bytea[], ?::bigint[])
                    AS new (band, first_at, last_at, count, data, wait)""")
                .param(rows.keySet().stream().mapToLong(Long::longValue).toArray())
                .param(rows.values().stream().mapToLong(StagedRow::firstAt).toArray())
                .param(rows.values().stream().mapToLong(StagedRow::lastAt).toArray())
                .param(rows.values().stream().mapToInt(StagedRow::count).toArray())
                .param(rows.values().stream().map(StagedRow::data).toArray(byte[][]::new))
                .param(waits)
                .update();
    }
}
