package dev.sluice.iot.subscription;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sluice.core.loop.Loop;
import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.core.wire.WireNames;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.Message;
import org.springframework.data.redis.connection.MessageListener;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.SubscriptionListener;

/**
 * Listens to one kind of channel for the subscriptions that this node has clients for. Each is named, since some hosted servers take
 * no pattern. The callbacks run in order on the Redis client's own thread, so they must not block.
 */
public final class ChannelListener implements MessageListener, SubscriptionListener {

    /** No subscription has it. Spring closes a connection that is left without any channel. */
    private static final SubscriptionId NOBODY = new SubscriptionId(0);

    /** Clients come and go, so a channel is not dropped at once. */
    private static final Duration LINGER = Duration.ofSeconds(10);

    /** Whoever has clients. */
    public interface Audience {

        Set<SubscriptionId> wanted();

        void receive(SubscriptionId id, byte[] message);

        /** It has begun to listen, also after a reconnection, so messages may have been missed. */
        void catchUp(SubscriptionId id);
    }

    private final RedisConnectionFactory connections;
    private final String prefix;
    private final Audience audience;
    private final Set<SubscriptionId> subscribed = ConcurrentHashMap.newKeySet();
    private final Loop loop;
    private @Nullable RedisConnection connection;
    private long dropAt = System.nanoTime();

    public ChannelListener(RedisConnectionFactory connections, KeyPrefix stage, Channel channel, Audience audience) {
        this.connections = connections;
        this.prefix = channel.prefix(stage);
        this.audience = audience;
        this.loop = Loop.every("listen-" + WireNames.of(channel), LINGER, this::follow);
    }

    /** The connection closes with its factory. Unsubscribing first would wait for a Redis that may be away. */
    public Loop loop() {
        return loop;
    }

    /** Call it once the subscription is among the wanted. */
    public void listenTo(SubscriptionId id) {
        if (!subscribed.contains(id)) {
            loop.wake();
        }
    }

    @Override
    public void onMessage(Message message, byte @Nullable [] pattern) {
        audience.receive(idOf(message.getChannel()), message.getBody());
    }

    @Override
    public void onChannelSubscribed(byte[] channel, long count) {
        audience.catchUp(idOf(channel));
    }

    private void follow() {
        var channels = requireNonNull(connect().getSubscription());
        if (System.nanoTime() - dropAt >= 0) {
            dropAt = System.nanoTime() + LINGER.toNanos();
            Set<SubscriptionId> unwanted = without(subscribed, audience.wanted());
            if (subscribed.removeAll(unwanted)) {
                channels.unsubscribe(namesOf(unwanted));
            }
        }
        Set<SubscriptionId> missing = without(audience.wanted(), subscribed);
        if (!missing.isEmpty()) {
            channels.subscribe(namesOf(missing));
            subscribed.addAll(missing);
        }
    }

    /** Redis may be away at the start. Once subscribed, the client resubscribes by itself. */
    private RedisConnection connect() {
        if (connection == null) {
            RedisConnection opened = connections.getConnection();
            try {
                opened.subscribe(this, namesOf(Set.of(NOBODY)));
            } catch (RuntimeException e) {
                opened.close();
                throw e;
            }
            connection = opened;
        }
        return connection;
    }

    private static Set<SubscriptionId> without(Set<SubscriptionId> all, Set<SubscriptionId> some) {
        return all.stream().filter(id -> !some.contains(id)).collect(Collectors.toSet());
    }

    private byte[][] namesOf(Set<SubscriptionId> ids) {
        return ids.stream().map(id -> (prefix + id.value()).getBytes(UTF_8)).toArray(byte[][]::new);
    }

    private SubscriptionId idOf(byte[] channel) {
        return new SubscriptionId(Long.parseLong(new String(channel, UTF_8).substring(prefix.length())));
    }
}
