package dev.sluice.iot.subscription;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.core.loop.Loop;
import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.core.wire.WireNames;
import java.time.Duration;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;
import org.springframework.data.redis.connection.Message;
import org.springframework.data.redis.connection.MessageListener;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.SubscriptionListener;

/**
 * Listens to one kind of channel for every subscription. The callbacks run in order on the Redis client's own thread,
 * so they must not block.
 */
public final class ChannelListener implements MessageListener, SubscriptionListener, SmartLifecycle {

    private final RedisConnectionFactory connections;
    private final byte[] pattern;
    private final int prefixLength;
    private final BiConsumer<SubscriptionId, byte[]> onMessage;
    private final Runnable onConnect;
    private final Loop connector;
    private volatile @Nullable RedisConnection connection;

    /** {@code onConnect} runs after each reconnection too, when messages may have been missed. */
    public ChannelListener(
            RedisConnectionFactory connections,
            KeyPrefix stage,
            Channel channel,
            BiConsumer<SubscriptionId, byte[]> onMessage,
            Runnable onConnect) {
        this.connections = connections;
        this.pattern = (channel.prefix(stage) + "*").getBytes(UTF_8);
        this.prefixLength = pattern.length - 1;
        this.onMessage = onMessage;
        this.onConnect = onConnect;
        this.connector = Loop.every("listen-" + WireNames.of(channel), Duration.ofHours(1), this::connect);
    }

    /** Redis may be away at the start. Once subscribed, the client resubscribes by itself. */
    private void connect() {
        if (connection == null) {
            RedisConnection opened = connections.getConnection();
            try {
                opened.pSubscribe(this, pattern);
            } catch (RuntimeException e) {
                opened.close();
                throw e;
            }
            connection = opened;
        }
    }

    @Override
    public void onMessage(Message message, byte @Nullable [] matched) {
        byte[] channel = message.getChannel();
        long id = Long.parseLong(new String(channel, prefixLength, channel.length - prefixLength, UTF_8));
        onMessage.accept(new SubscriptionId(id), message.getBody());
    }

    @Override
    public void onPatternSubscribed(byte[] subscribed, long count) {
        onConnect.run();
    }

    @Override
    public void start() {
        connector.start();
    }

    /** The connection closes with its factory. Unsubscribing first would wait for a Redis that may be away. */
    @Override
    public void stop() {
        connector.stop();
    }

    @Override
    public boolean isRunning() {
        return connector.isRunning();
    }
}
