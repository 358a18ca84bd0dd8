package dev.sluice.iot.history;

import dev.sluice.core.loop.Loop;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.pipeline.ingest.IngestLimit;
import dev.sluice.iot.value.ValueBatch;
import dev.sluice.iot.value.ValueSettings;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Bounds {@code history_staged}: while the compactor is far behind, it refuses values for the points that have most waiting. */
@Component
@ConditionalOnRole({Role.API, Role.POLLER})
class StagingLimit implements IngestLimit {

    /** A band with a smaller part of the limit stays open, so that others' values go on beside a backfill. */
    private static final int PARTS = 200;

    private final JdbcClient jdbc;
    private final long limit;
    private volatile Set<Long> closedBands = Set.of();

    StagingLimit(JdbcClient jdbc, ValueSettings settings) {
        this.jdbc = jdbc;
        this.limit = settings.maxStagedValues();
    }

    @Override
    public void requireRoom(List<ValueBatch> batches) {
        Set<Long> closed = closedBands;
        if (!closed.isEmpty()
                && batches.stream()
                        .flatMap(batch -> batch.readings().stream())
                        .anyMatch(reading ->
                                closed.contains(StagedRow.bandOf(reading.point().value())))) {
            throw refusal();
        }
    }

    void requireRoomForImport() {
        if (!closedBands.isEmpty()) {
            throw refusal();
        }
    }

    @Bean
    Loop stagingWatch() {
        return Loop.every(
                "staging-limit",
                Duration.ofSeconds(2),
                () -> closedBands = jdbc.sql("""
                SELECT band FROM (
                    SELECT band, sum(count) AS own, sum(sum(count)) OVER () AS total FROM history_staged WHERE settle_by <= now() GROUP BY band) overdue
                WHERE total > ? AND own > ?""")
                        .params(limit, limit / PARTS)
                        .query((row, n) -> row.getLong(1))
                        .set());
    }

    private static Problem refusal() {
        return Problem.of(
                        503,
                        "history-backlog-full",
                        "History has yet to put away many earlier values of these points. Send these again later.")
                .retryAfter(Duration.ofSeconds(5));
    }
}
