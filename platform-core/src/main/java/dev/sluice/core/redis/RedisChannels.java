package dev.sluice.core.redis;

import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.Delay;
import io.lettuce.core.resource.NettyCustomizer;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client's sockets. The client looks up its server again only when a socket closes, so closing them is how it is made
 * to follow a failover.
 */
public final class RedisChannels implements NettyCustomizer {

    private static final Logger log = LoggerFactory.getLogger(RedisChannels.class);

    /** Blocking reads last a second. Ticks are counted rather than time, so that a pause of this process proves nothing. */
    private static final int SILENT_TICKS = 4;

    private final Set<Channel> open = ConcurrentHashMap.newKeySet();

    public void configure(ClientResources.Builder client) {
        client.nettyCustomizer(this).reconnectDelay(Delay.constant(Duration.ofMillis(500)));
    }

    @Override
    public void afterChannelInitialized(Channel channel) {
        SilenceCheck check = new SilenceCheck(channel);
        channel.pipeline().addFirst(check);
        open.add(channel);
        Future<?> ticks = channel.eventLoop().scheduleWithFixedDelay(check::tick, 1, 1, TimeUnit.SECONDS);
        var unused = channel.closeFuture().addListener(closed -> {
            ticks.cancel(false);
            open.remove(channel);
        });
    }

    void closeAll() {
        open.forEach(RedisChannels::close);
    }

    private static void close(Channel channel) {
        var unused = channel.close();
    }

    /** It runs on the channel's own thread. */
    private final class SilenceCheck extends ChannelDuplexHandler {

        private final Channel channel;
        private boolean awaitsReply;
        private int ticks;

        SilenceCheck(Channel channel) {
            this.channel = channel;
        }

        @Override
        public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) throws Exception {
            awaitsReply = true;
            super.write(context, message, promise);
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) throws Exception {
            awaitsReply = false;
            ticks = 0;
            super.channelRead(context, message);
        }

        /** Idle sockets to the same server, such as those of Pub/Sub, are most likely as dead, and would never show it. */
        void tick() {
            if (awaitsReply && ++ticks == SILENT_TICKS) {
                SocketAddress server = channel.remoteAddress();
                log.debug("Redis at {} has gone silent; connecting again", server);
                open.stream()
                        .filter(other -> Objects.equals(other.remoteAddress(), server))
                        .forEach(RedisChannels::close);
            }
        }
    }
}
