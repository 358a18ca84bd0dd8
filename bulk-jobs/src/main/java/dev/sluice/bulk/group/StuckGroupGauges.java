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

    /** A group that waits for its hours, its start time or more items waits as it was told to, and one under a rate limit advances. */
    private static final String QUERY = """
            SELECT t.name AS tenant, action, count(*) FILTER (WHERE status = 'paused' AND pause_reason IS NOT NULL) AS self_paused,
                coalesce(extract(epoch FROM now() - min(greatest(due_at, g.created_at)) FILTER (WHERE
                    waits_for IS NOT NULL OR status = 'running' AND key IN (
                        SELECT group_key FROM task_slices WHERE partition IS NOT NULL
                            AND waiting_reason IN ('target-down', 'no-worker', 'resource-paused', 'retry-after', 'quota')))), 0)::bigint AS waiting_seconds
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
