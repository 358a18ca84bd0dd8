package dev.sluice.iot.history;

import dev.sluice.core.database.AdvisoryLocks;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.retention.DeletionLog;
import dev.sluice.core.retention.RetentionClock;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.value.ValueSettings;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Moves staged history into blocks, one band per transaction, has them summed up, and drops what is past the retention. */
@Component
@ConditionalOnRole(Role.PIPELINE)
public class Compactor {

    private static final int BLOCKS_PER_TURN = 50_000;
    private static final Duration REST = Duration.ofSeconds(2);

    private final JdbcClient jdbc;
    private final TransactionTemplate transactions;
    private final ValueSettings settings;
    private final Partitions partitions;
    private final Summarizer summarizer;
    private final Compaction compaction;
    private final DamagedHistory damaged;
    private final RetentionClock retention;
    private final DeletionLog deletions;

    Compactor(
            JdbcClient jdbc,
            TransactionTemplate transactions,
            ValueSettings settings,
            MeterRegistry meters,
            RetentionClock retention,
            DeletionLog deletions) {
        this.jdbc = jdbc;
        this.transactions = transactions;
        this.settings = settings;
        this.partitions = new Partitions(jdbc, settings.historyRetention());
        this.summarizer = new Summarizer(jdbc);
        this.damaged = new DamagedHistory(jdbc, meters);
        this.compaction = new Compaction(jdbc, settings, meters);
        this.retention = retention;
        this.deletions = deletions;
    }

    @Bean
    Loop historyCompaction() {
        return new Loop("history-compactor", () -> {
            Optional<Long> band = jdbc.sql(
                            "SELECT band FROM history_staged WHERE settle_by <= now() ORDER BY settle_by LIMIT 1")
                    .query(Long.class)
                    .optional();
            boolean moved = band.isPresent() && alone(() -> compact(band.get()));
            boolean summed = summarizer.hasWork() && alone(summarizer::summarizeSome);
            return moved || summed ? Duration.ZERO : REST;
        });
    }

    @Bean
    Loop historyRetention() {
        return new Loop("history-retention", () -> {
            long earliest = earliestKept();
            deletions.add("rows of damaged history", damaged.purgeBefore(Instant.ofEpochMilli(earliest)));
            deletions.add(
                    "summaries of a point's day",
                    jdbc.sql("DELETE FROM history_summaries WHERE day < ?")
                            .param(Day.of(earliest).number())
                            .update());
            deletions.add(
                    "corrections",
                    jdbc.sql("DELETE FROM value_corrections WHERE to_at < ?")
                            .param(earliest)
                            .update());
            boolean nothingLeft = alone(() -> !partitions.dropOneBefore(Day.of(earliest)));
            return nothingLeft ? Duration.ofHours(1) : REST;
        });
    }

    /** Deletes some history of points that get no more values, and returns whether none is left. */
    public boolean eraseSome(long[] points) {
        // A staged row mixes the points of a band, so it becomes blocks first.
        return compaction.settle(points, band -> alone(() -> compact(band)))
                && alone(() -> {
                    jdbc.sql("DELETE FROM history_summaries WHERE point_id = ANY (?)")
                            .param(points)
                            .update();
                    jdbc.sql("DELETE FROM history_unsummarized WHERE point_id = ANY (?)")
                            .param(points)
                            .update();
                    return jdbc.sql("""
                    DELETE FROM history_blocks WHERE (point_id, first_at) IN (
                        SELECT point_id, first_at FROM history_blocks WHERE point_id = ANY (?) LIMIT ?)""").param(points).param(BLOCKS_PER_TURN).update() < BLOCKS_PER_TURN;
                });
    }

    /** Runs {@code work} in a transaction, unless another node is compacting. False if it didn't run. */
    private boolean alone(BooleanSupplier work) {
        return Boolean.TRUE.equals(
                transactions.execute(status -> AdvisoryLocks.tryFor(jdbc, "history_blocks") && work.getAsBoolean()));
    }

    private boolean compact(long band) {
        deletions.add("values that expired before they were compacted", compaction.compact(band, earliestKept()));
        return true;
    }

    private long earliestKept() {
        return retention.keptFrom(settings.historyRetention()).toEpochMilli();
    }
}
