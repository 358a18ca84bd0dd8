package dev.sluice.iot.ingest;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.stereotype.Component;

/**
 * A connection for each shard's scripts. Redis takes one large command from a connection between two syncs of its log, so
 * on a single connection the shards would wait for each other.
 */
@Component
class ShardConnections implements DisposableBean {

    private final LettuceConnectionFactory shared;
    private final List<LettuceConnectionFactory> byShard = new ArrayList<>();

    ShardConnections(LettuceConnectionFactory shared) {
        this.shared = shared;
        // A Cluster has a connection for each master already.
        if (!shared.isClusterAware()) {
            Shard.ALL.forEach(shard -> byShard.add(another()));
        }
    }

    RedisConnectionFactory of(Shard shard) {
        return byShard.isEmpty() ? shared : byShard.get(shard.index());
    }

    /** It shares the client's resources, through which a failover closes every socket together. */
    private LettuceConnectionFactory another() {
        RedisConfiguration server =
                Objects.requireNonNullElse(shared.getSentinelConfiguration(), shared.getStandaloneConfiguration());
        var factory = new LettuceConnectionFactory(server, shared.getClientConfiguration());
        factory.start();
        return factory;
    }

    @Override
    public void destroy() {
        byShard.forEach(LettuceConnectionFactory::destroy);
    }
}
