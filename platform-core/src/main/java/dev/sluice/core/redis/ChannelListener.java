package dev.sluice.core.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sluice.core.loop.Loop;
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
 * Listens to those channels of one kind that this node needs for now. Each is named, since some hosted servers take
 * no pattern. The callbacks run in order on the Redis client's own thread, so they must not block.
 */
public final class ChannelListener<K> implements MessageListener, SubscriptionListener {

    /** Spring closes a connection that is left without any channel. */
    private static final String ANCHOR = "0";

    /** Clients come and go, so a channel is not dropped at once. */
    private static final Duration LINGER = Duration.ofSeconds(10);

    /** Whoever has clients. */
    public interface Audience<K> {

        /** What follows the prefix in its channel's name. */
        String nameOf(K id);

        K idOf(String name);

        Set<K> wanted();

        void receive(K id, byte[] message);

        /** It has begun to listen, also after a reconnection, so messages may have been missed. */
        void catchUp(K id);
    }

    private final RedisConnectionFactory connections;
    private final String prefix;
    private final Audience<K> audience;
    private final Set<K> subscribed = ConcurrentHashMap.newKeySet();
    private final Loop loop;
    private @Nullable RedisConnection connection;
    private long dropAt = System.nanoTime();

    public ChannelListener(RedisConnectionFactory connections, String name, String prefix, Audience<K> audience) {
        this.connections = connections;
        this.prefix = prefix;
        this.audience = audience;
        this.loop = Loop.every("listen-" + name, LINGER, this::follow);
    }

    /** The connection closes with its factory. Unsubscribing first would wait for a Redis that may be away. */
    public Loop loop() {
        return loop;
    }

    /** Call it once it is among the wanted. */
    public void listenTo(K id) {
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
            Set<K> unwanted = without(subscribed, audience.wanted());
            if (subscribed.removeAll(unwanted)) {
                channels.unsubscribe(namesOf(unwanted));
            }
        }
        Set<K> missing = without(audience.wanted(), subscribed);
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
                opened.subscribe(this, (prefix + ANCHOR).getBytes(UTF_8));
            } catch (RuntimeException e) {
                opened.close();
                throw e;
            }
            connection = opened;
        }
        return connection;
    }

    private Set<K> without(Set<K> all, Set<K> some) {
        return all.stream().filter(id -> !some.contains(id)).collect(Collectors.toSet());
    }

    private byte[][] namesOf(Set<K> ids) {
        return ids.stream()
                .map(id -> (prefix + audience.nameOf(id)).getBytes(UTF_8))
                .toArray(byte[][]::new);
    }

    private K idOf(byte[] channel) {
        return audience.idOf(new String(channel, UTF_8).substring(prefix.length()));
    }
}
