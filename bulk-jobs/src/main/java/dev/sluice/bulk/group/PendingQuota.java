package dev.sluice.bulk.group;

import dev.sluice.bulk.BulkSettings;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.problem.Problem;
import java.sql.ResultSet;
import java.time.Duration;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Bounds how many items a tenant has waiting. */
@Component
public class PendingQuota {

    private final JdbcClient jdbc;
    private final long limit;

    PendingQuota(JdbcClient jdbc, BulkSettings settings) {
        this.jdbc = jdbc;
        this.limit = settings.maxPendingItems();
    }

    /** How many more items the tenant may have pending. */
    public long room(TenantId tenant) {
        return limit - jdbc.sql("""
                        SELECT coalesce(sum(total - succeeded - failed - cancelled), 0) FROM task_groups
                        WHERE tenant_id = ? AND finished_at IS NULL""").param(tenant.value()).query(Long.class).single();
    }

    /** Call it in the transaction that makes the items pending. A tenant's callers take turns. */
    public void admit(TenantId tenant, int items) {
        jdbc.sql("SELECT pg_advisory_xact_lock(hashtextextended('sluice pending items', ?))")
                .param(tenant.value())
                .query(ResultSet::next);
        if (items > room(tenant)) {
            throw exceeded();
        }
    }

    public Problem exceeded() {
        return Problem.of(
                        429,
                        "too-many-pending-items",
                        "This would take the tenant past its limit of " + limit
                                + " pending items. Wait for its groups to progress, or cancel some.")
                .retryAfter(Duration.ofSeconds(30));
    }
}
