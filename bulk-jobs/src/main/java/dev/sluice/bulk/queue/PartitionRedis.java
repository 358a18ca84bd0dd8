package dev.sluice.bulk.queue;

import dev.sluice.bulk.BulkSettings;
import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.core.redis.RedisChannels;
import dev.sluice.core.redis.RedisWatch;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisURI;
import io.lettuce.core.resource.ClientResources;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.stereotype.Component;

/** Finds each partition's Redis: the one set for it, or else the installation's. */
@Component
public class PartitionRedis implements DisposableBean {

    private static final Duration TIMEOUT = Duration.ofSeconds(3);

    private final StringRedisTemplate shared;
    private final KeyPrefix stage;
    private final Map<URI, LettuceConnectionFactory> factories = new HashMap<>();
    private final List<Runnable> closers = new ArrayList<>();
    private final Map<Integer, StringRedisTemplate> own = new HashMap<>();

    public PartitionRedis(StringRedisTemplate shared, KeyPrefix stage, BulkSettings settings) {
        this.shared = shared;
        this.stage = stage;
        settings.redis()
                .forEach((partition, address) ->
                        own.put(partition, new StringRedisTemplate(factories.computeIfAbsent(address, this::factory))));
    }

    StringRedisTemplate of(int partition) {
        return own.getOrDefault(partition, shared);
    }

    PartitionKeys keys(int partition) {
        return new PartitionKeys(stage, partition);
    }

    private LettuceConnectionFactory factory(URI address) {
        RedisChannels channels = new RedisChannels();
        ClientResources.Builder builder = ClientResources.builder();
        channels.configure(builder);
        ClientResources resources = builder.build();
        RedisURI uri = RedisURI.create(address);
        // Refused commands make the dispatcher rebuild; buffered ones would only be replayed too late.
        ClientOptions options = ClientOptions.builder()
                .disconnectedBehavior(ClientOptions.DisconnectedBehavior.REJECT_COMMANDS)
                .build();
        LettuceConnectionFactory factory = new LettuceConnectionFactory(
                LettuceConnectionFactory.createRedisConfiguration(uri),
                LettuceClientConfiguration.builder()
                        .apply(uri)
                        .commandTimeout(TIMEOUT)
                        .clientResources(resources)
                        .clientOptions(options)
                        .build());
        factory.start();
        RedisWatch watch = new RedisWatch(factory, channels, stage);
        watch.start();
        closers.addAll(List.of(
                watch::stop, factory::destroy, () -> resources.shutdown().awaitUninterruptibly()));
        return factory;
    }

    @Override
    public void destroy() {
        closers.forEach(Runnable::run);
    }
}
