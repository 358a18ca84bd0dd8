package dev.sluice.core.redis;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.loop.Loop;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.Properties;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.stereotype.Component;

/** How full Redis is, as it last said. On a Cluster the smallest and the fullest node count. */
@Component
public class RedisMemory {
    private static final double NEARLY_FULL = 0.8;

    private final RedisConnectionFactory connections;
    private volatile long capacity = Long.MAX_VALUE;
    private volatile double fill;

    RedisMemory(RedisConnectionFactory connections, MeterRegistry meters) {
        this.connections = connections;
        Gauge.builder("sluice.redis.fill", () -> fill).register(meters);
    }

    /** Its maxmemory, or {@link Long#MAX_VALUE} if it has none. */
    public long capacity() {
        return capacity;
    }

    public boolean isNearlyFull() {
        return fill >= NEARLY_FULL;
    }

    @Bean
    Loop redisMemoryWatch() {
        return Loop.every("redis-memory", Duration.ofSeconds(2), this::look);
    }

    private void look() {
        Properties info;
        try (RedisConnection connection = connections.getConnection()) {
            info = requireNonNull(connection.serverCommands().info("memory"));
        }
        long smallest = Long.MAX_VALUE;
        double fullest = 0;
        // A Cluster puts each node's address before the name.
        for (String name : info.stringPropertyNames()) {
            long most = name.endsWith("maxmemory") ? Long.parseLong(info.getProperty(name)) : 0;
            if (most > 0) {
                smallest = Math.min(smallest, most);
                fullest = Math.max(
                        fullest,
                        Double.parseDouble(info.getProperty(name.replace("maxmemory", "used_memory"))) / (double) most);
            }
        }
        capacity = smallest;
        fill = fullest;
    }
}
