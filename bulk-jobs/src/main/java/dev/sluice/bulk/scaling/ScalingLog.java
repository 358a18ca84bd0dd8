package dev.sluice.bulk.scaling;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.sluice.core.lease.FencedLeases;
import dev.sluice.core.lease.Lease;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/** The coordinator's latest decisions. */
@Component
class ScalingLog {

    record ScalingDecision(@JsonIgnore long id, Instant at, int partition, int from, int to, String reason) {}

    private static final int KEPT = 10_000;

    private final JdbcClient jdbc;
    private final FencedLeases leases;

    ScalingLog(JdbcClient jdbc, FencedLeases leases) {
        this.jdbc = jdbc;
        this.leases = leases;
    }

    /** Throws if the lease is gone, so a deposed leader decides nothing. */
    @Transactional
    void record(Lease lease, int partition, int from, ScalingPolicy.Decision decision) {
        leases.fence(lease);
        jdbc.sql("""
                        WITH added AS (
                            INSERT INTO scaling_decisions (partition, from_workers, to_workers, reason) VALUES (?, ?, ?, ?) RETURNING id)
                        DELETE FROM scaling_decisions WHERE id <= (SELECT id - ? FROM added)""")
                .params(partition, from, decision.workers(), decision.reason(), KEPT)
                .update();
    }

    Page<ScalingDecision> newestFirst(PageRequest page) {
        List<ScalingDecision> rows = jdbc.sql(
                        "SELECT id, at, partition, from_workers, to_workers, reason FROM scaling_decisions WHERE id < ? ORDER BY id DESC LIMIT ?")
                .params(page.afterLong(Long.MAX_VALUE), page.fetchSize())
                .query((row, n) -> new ScalingDecision(
                        row.getLong(1),
                        row.getTimestamp(2).toInstant().truncatedTo(ChronoUnit.MILLIS),
                        row.getInt(3),
                        row.getInt(4),
                        row.getInt(5),
                        row.getString(6)))
                .list();
        return page.page(rows, ScalingDecision::id);
    }
}
