package dev.sluice.iot.live;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.redis.Stage;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.stream.EventStream;
import dev.sluice.core.stream.EventStreams;
import dev.sluice.iot.catalog.Catalog;
import dev.sluice.iot.catalog.Catalogs;
import dev.sluice.iot.catalog.KnownDevice;
import dev.sluice.iot.latest.LatestValues;
import dev.sluice.iot.subscription.Channel;
import dev.sluice.iot.subscription.ChannelListener;
import dev.sluice.iot.subscription.Subscription;
import dev.sluice.iot.subscription.SubscriptionId;
import dev.sluice.iot.subscription.Subscriptions;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.stereotype.Component;

/** Keeps a feed for each subscription that has clients on this node. */
@Component
@ConditionalOnRole(Role.API)
class LiveFeeds {

    /** Pub/Sub can lose a message, so feeds take a snapshot now and then. */
    private static final Duration REFRESH = Duration.ofSeconds(10);

    private static final int MAX_QUEUED = 256;

    private record InUse(LiveFeed feed, int clients) {}

    private final Subscriptions subscriptions;
    private final Catalogs catalogs;
    private final LatestValues latest;
    private final EventStreams streams;
    private final Map<SubscriptionId, InUse> feeds = new ConcurrentHashMap<>();
    private final BlockingQueue<Runnable> published = new ArrayBlockingQueue<>(MAX_QUEUED);
    private final Loop dispatch = Loop.every("live-dispatch", Duration.ofMinutes(1), this::dispatch);
    private final Loop refresh =
            Loop.every("live-refresh", REFRESH, () -> feeds.forEach((id, used) -> refresh(id, used.feed())));

    LiveFeeds(Subscriptions subscriptions, Catalogs catalogs, LatestValues latest, EventStreams streams) {
        this.subscriptions = subscriptions;
        this.catalogs = catalogs;
        this.latest = latest;
        this.streams = streams;
    }

    @Bean
    ChannelListener liveListener(RedisConnectionFactory connections, Stage stage) {
        return new ChannelListener(connections, stage, Channel.LIVE, this::receive, refresh::wake);
    }

    @Bean
    Loop liveDispatch() {
        return dispatch;
    }

    @Bean
    Loop liveRefresh() {
        return refresh;
    }

    /** Listens first and takes the snapshot second, so that no value falls between the two. */
    EventStream open(Caller caller, SubscriptionId id) {
        LiveFeed feed = feeds.compute(
                        id,
                        (key, used) -> used == null
                                ? new InUse(new LiveFeed(), 1)
                                : new InUse(used.feed(), used.clients() + 1))
                .feed();
        var mailbox = new Mailbox();
        EventStream stream;
        try {
            refresh(id, feed);
            stream = streams.open(caller, mailbox);
        } catch (RuntimeException e) {
            release(id);
            throw e;
        }
        feed.join(stream, mailbox);
        stream.onClose(() -> {
            feed.leave(stream);
            release(id);
        });
        return stream;
    }

    private void release(SubscriptionId id) {
        feeds.computeIfPresent(
                id, (key, used) -> used.clients() == 1 ? null : new InUse(used.feed(), used.clients() - 1));
    }

    private void receive(SubscriptionId id, byte[] json) {
        InUse used = feeds.get(id);
        if (used != null) {
            (published.offer(() -> used.feed().update(json)) ? dispatch : refresh).wake();
        }
    }

    private void dispatch() {
        for (Runnable next = published.poll(); next != null; next = published.poll()) {
            next.run();
        }
    }

    private void refresh(SubscriptionId id, LiveFeed feed) {
        Subscription subscription = subscriptions.current().byId(id);
        if (subscription == null || !subscription.deliveryReliability().isLive()) {
            feed.finish();
            return;
        }
        TenantId tenant = subscription.tenant().id();
        Catalog catalog = catalogs.current();
        feed.refresh(latest.of(catalog.select(tenant, subscription.points())), value -> {
            KnownDevice device = catalog.device(tenant, value.device());
            // A point that the catalog has never heard of is newer than the catalog.
            return device != null
                    && !device.removedPoints().containsKey(value.point())
                    && subscription.points().matches(value.device(), value.point());
        });
    }
}
