package dev.sluice.bulk;

import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.testing.Servers;
import java.util.UUID;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;

/** The module's tests share one real Redis, and each takes a stage of its own. */
public final class TestRedis {

    public static final StringRedisTemplate REDIS = connect();

    private TestRedis() {}

    public static KeyPrefix newStage() {
        return new KeyPrefix(UUID.randomUUID().toString());
    }

    private static StringRedisTemplate connect() {
        RedisStandaloneConfiguration server = new RedisStandaloneConfiguration(
                "127.0.0.1", Servers.shared().redis().port());
        server.setPassword(Servers.shared().redis().password());
        LettuceConnectionFactory factory = new LettuceConnectionFactory(server);
        factory.start();
        return new StringRedisTemplate(factory);
    }
}
