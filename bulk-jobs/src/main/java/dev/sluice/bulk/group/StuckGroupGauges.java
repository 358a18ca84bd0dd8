package dev.sluice.bulk.group;

import dev.sluice.core.loop.Loop;
import dev.sluice.core.metrics.Gauges;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Shows Prometheus the groups that get nowhere until somebody acts, for each tenant and action with an unfinished group. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnRole(Role.COORDINATOR)
class StuckGroupGauges {
    record Row(String tenant, String action, long selfPaused, long waitingSeconds) {}

    /**
     * A group that waits for its hours, its start time or more items waits as it was told to. One under a limit advances, and
     * so does the line behind it.
     */
    private static final String QUERY = """
            SELECT t.name AS tenant, action, count(*) FILTER (WHERE status = 'paused' AND pause_reason IS NOT NULL) AS self_paused,
                CASE WHEN bool_or(key IN (SELECT group_key FROM task_slices WHERE partition IS NOT NULL
                        AND coalesce(waiting_reason IN ('rate-limit', 'concurrency-limit'), true))) THEN 0
                    ELSE coalesce(extract(epoch FROM now() - min(greatest(due_at, g.created_at))
                        FILTER (WHERE waits_for IS NOT NULL OR executing AND status = 'running')), 0)
                END::bigint AS waiting_seconds
            FROM task_groups g JOIN tenants t ON t.id = tenant_id WHERE finished_at IS NULL GROUP BY 1, 2""";

    @Bean
    Loop stuckGroups(MeterRegistry meters, JdbcClient jdbc) {
        return new Gauges<Row>(meters, row -> Tags.of("tenant", row.tenant(), "action", row.action()))
                .add("sluice.bulk.groups.self.paused", Row::selfPaused)
                .add("sluice.bulk.groups.waiting.age.seconds", Row::waitingSeconds)
                .refreshedFrom(
                        "stuck-groups",
                        Duration.ofSeconds(15),
                        () -> jdbc.sql(QUERY).query(Row.class).list());
    }
}
