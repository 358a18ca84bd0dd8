package dev.sluice.app.startup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Servers;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

class RedisWarningsTest {

    @AutoClose
    private final Servers servers = Servers.start();

    @Test
    void evictionAndMissingPersistenceAreNamed() {
        var address =
                new RedisStandaloneConfiguration("127.0.0.1", servers.redis().port());
        address.setPassword(servers.redis().password());
        var connections = new LettuceConnectionFactory(address);
        connections.start();
        try (RedisConnection redis = connections.getConnection()) {
            assertThat(RedisWarnings.of(redis)).isEmpty();

            Map.of("maxmemory-policy", "allkeys-lru", "appendonly", "no").forEach(redis.serverCommands()::setConfig);

            assertThat(RedisWarnings.of(redis))
                    .satisfiesExactly(
                            warning -> assertThat(warning).contains("allkeys-lru"),
                            warning -> assertThat(warning).contains("no append-only file"));
        } finally {
            connections.destroy();
        }
    }
}
