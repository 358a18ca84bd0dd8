package dev.sluice.iot.pipeline.ingest;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.stereotype.Component;

/**
 * A connection for each shard's scripts, and one for the consumer groups'. Redis takes one large command from a connection
 * between two syncs of its log, so on a single connection they would wait for each other, and for the router's appends.
 */
@Component
class ScriptConnections implements DisposableBean {

    private final LettuceConnectionFactory shared;
    private final List<LettuceConnectionFactory> opened = new ArrayList<>();

    ScriptConnections(LettuceConnectionFactory shared) {
        this.shared = shared;
    }

    /** A Cluster has a connection for each master already. */
    RedisConnectionFactory open() {
        return isCluster() ? shared : another();
    }

    boolean isCluster() {
        return shared.isClusterAware();
    }

    /** It shares the client's resources, through which a failover closes every socket together. */
    private LettuceConnectionFactory another() {
        RedisConfiguration server =
                Objects.requireNonNullElse(shared.getSentinelConfiguration(), shared.getStandaloneConfiguration());
        var factory = new LettuceConnectionFactory(server, shared.getClientConfiguration());
        factory.start();
        opened.add(factory);
        return factory;
    }

    @Override
    public void destroy() {
        opened.forEach(LettuceConnectionFactory::destroy);
    }
}
