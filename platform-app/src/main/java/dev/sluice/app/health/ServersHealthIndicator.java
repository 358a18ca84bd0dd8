package dev.sluice.app.health;

import dev.sluice.core.loop.Loop;
import dev.sluice.core.role.Role;
import dev.sluice.core.role.SluiceSettings;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.core.RedisCallback;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Probes in the background, so that a health check never waits for a server. */
@Component
public class ServersHealthIndicator implements HealthIndicator {
    private static final Duration INTERVAL = Duration.ofSeconds(2);

    /** A probe that hangs counts as a failure after this. */
    private static final Duration TRUSTED = Duration.ofSeconds(8);

    private final JdbcClient jdbc;
    private final StringRedisTemplate redis;
    private final Set<Role> roles;
    private final Map<String, Instant> answeredAt = new ConcurrentHashMap<>();

    ServersHealthIndicator(JdbcClient jdbc, StringRedisTemplate redis, SluiceSettings settings, MeterRegistry meters) {
        this.jdbc = jdbc;
        this.redis = redis;
        this.roles = settings.roles();
        for (String server : List.of("postgres", "redis")) {
            Gauge.builder("sluice.server.up", () -> isUp(server) ? 1 : 0)
                    .tag("server", server)
                    .register(meters);
        }
    }

    public boolean isUp(String server) {
        return answeredAt.getOrDefault(server, Instant.EPOCH).plus(TRUSTED).isAfter(Instant.now());
    }

    @Override
    public Health health() {
        boolean ready = roles.stream().allMatch(role -> switch (role) {
            // Live values need only Redis and uploads only PostgreSQL, so one outage mustn't take every api node away.
            case API -> isUp("postgres") || isUp("redis");
            case WORKER, COORDINATOR, PIPELINE -> isUp("postgres") && isUp("redis");
            case POLLER -> true;
        });
        return (ready ? Health.up() : Health.down()).build();
    }

    @Bean
    Loop postgresProbe() {
        return probe("postgres", () -> jdbc.sql("SELECT 1").query().singleValue());
    }

    @Bean
    Loop redisProbe() {
        return probe("redis", () -> redis.execute((RedisCallback<String>) RedisConnection::ping));
    }

    private Loop probe(String server, Runnable check) {
        return Loop.every(server + "-probe", INTERVAL, () -> {
            try {
                check.run();
                answeredAt.put(server, Instant.now());
            } catch (RuntimeException e) {
                answeredAt.remove(server);
                throw e;
            }
        });
    }
}
