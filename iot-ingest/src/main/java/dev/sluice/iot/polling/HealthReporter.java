package dev.sluice.iot.polling;

import dev.sluice.core.loop.Loop;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import tools.jackson.databind.json.JsonMapper;

/** Stores how this node's devices are: changes at once, and all of them often enough to show that it is alive. */
@Component
@ConditionalOnRole(Role.POLLER)
class HealthReporter {

    private static final long ALL_EVERY = TimeUnit.SECONDS.toNanos(5);

    private record Report(long id, long revision, @Nullable String error, long seen) {

        boolean tellsTheSameAs(@Nullable Report other) {
            return other != null && revision == other.revision && Objects.equals(error, other.error);
        }
    }

    private final Lanes lanes;
    private final JdbcClient jdbc;
    private final JsonMapper json;
    private Map<Long, Report> reported = Map.of();
    private long allReportedAt = System.nanoTime();

    HealthReporter(Lanes lanes, JdbcClient jdbc, JsonMapper json) {
        this.lanes = lanes;
        this.jdbc = jdbc;
        this.json = json;
    }

    @Bean
    Loop deviceHealth() {
        return Loop.every("device-health", Duration.ofMillis(250), this::report);
    }

    private void report() {
        var now = new HashMap<Long, Report>();
        lanes.devices().forEach(polled -> {
            Health health = polled.health();
            long id = polled.device().id().value();
            if (health != null) {
                now.put(id, new Report(id, polled.device().revision(), health.error(), health.lastSeenAt()));
            }
        });
        boolean all = System.nanoTime() - allReportedAt > ALL_EVERY;
        List<Report> due = now.values().stream()
                .filter(report -> all || !report.tellsTheSameAs(reported.get(report.id())))
                .toList();
        if (!due.isEmpty()) {
            jdbc.sql("""
                    INSERT INTO device_health
                    SELECT id, error IS NULL, error, to_timestamp(nullif(seen, 0) / 1000.0), now()
                    FROM json_to_recordset(?::json) AS report(id bigint, revision bigint, error text, seen bigint)
                    JOIN devices d USING (id, revision) ORDER BY id FOR KEY SHARE OF d
                    ON CONFLICT (device_id) DO UPDATE SET
                      online = excluded.online, last_error = excluded.last_error, reported_at = now(),
                      last_seen_at = greatest(device_health.last_seen_at, excluded.last_seen_at)""").param(json.writeValueAsString(due)).update();
        }
        reported = now;
        if (all) {
            allReportedAt = System.nanoTime();
        }
    }
}
