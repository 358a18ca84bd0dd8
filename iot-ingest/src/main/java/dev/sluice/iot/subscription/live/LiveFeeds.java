package dev.sluice.iot.subscription.live;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.budget.Allowance;
import dev.sluice.core.budget.MemoryBudget;
import dev.sluice.core.budget.MemoryUse;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.stream.EventStream;
import dev.sluice.core.stream.EventStreams;
import dev.sluice.iot.device.catalog.Catalog;
import dev.sluice.iot.device.catalog.Catalogs;
import dev.sluice.iot.device.catalog.KnownDevice;
import dev.sluice.iot.device.catalog.VisiblePoint;
import dev.sluice.iot.pipeline.latest.LatestValues;
import dev.sluice.iot.subscription.Channel;
import dev.sluice.iot.subscription.ChannelListener;
import dev.sluice.iot.subscription.Subscription;
import dev.sluice.iot.subscription.SubscriptionId;
import dev.sluice.iot.subscription.Subscriptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.stereotype.Component;

/** Keeps a feed for each subscription that has clients on this node. */
@Component
@ConditionalOnRole(Role.API)
class LiveFeeds {

    /** Pub/Sub can lose a message, so feeds take a snapshot now and then. */
    private static final Duration REFRESH = Duration.ofSeconds(10);

    private static final int POINTS_AT_ONCE = 1000;

    private record InUse(LiveFeed feed, TenantId tenant, int clients) {}

    private final Subscriptions subscriptions;
    private final Catalogs catalogs;
    private final LatestValues latest;
    private final EventStreams streams;
    private final Map<SubscriptionId, InUse> feeds = new ConcurrentHashMap<>();
    private final MemoryBudget budget;
    private final Queue<Runnable> published = new ConcurrentLinkedQueue<>();
    private final Loop dispatch = Loop.every("live-dispatch", Duration.ofMinutes(1), this::dispatch);
    private final Loop refresh = Loop.every(
            "live-refresh",
            REFRESH,
            () -> Loop.forEach(
                    feeds.entrySet(),
                    used -> refreshOrEnd(used.getKey(), used.getValue().feed())));

    LiveFeeds(
            Subscriptions subscriptions,
            Catalogs catalogs,
            LatestValues latest,
            EventStreams streams,
            MemoryBudget budget) {
        this.budget = budget;
        this.subscriptions = subscriptions;
        this.catalogs = catalogs;
        this.latest = latest;
        this.streams = streams;
    }

    @Bean
    ChannelListener liveListener(RedisConnectionFactory connections, KeyPrefix stage) {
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
        TenantId tenant = caller.account();
        LiveFeed feed = feeds.compute(
                        id,
                        (key, used) -> used == null
                                ? new InUse(
                                        new LiveFeed(
                                                budget.of(MemoryUse.LIVE_FEEDS).claim(tenant)),
                                        tenant,
                                        1)
                                : new InUse(used.feed(), tenant, used.clients() + 1))
                .feed();
        LiveFeed.Client client =
                feed.new Client(budget.of(MemoryUse.LIVE_EVENTS).claim(tenant));
        EventStream stream;
        try {
            refresh(id, feed);
            stream = streams.open(caller, client);
        } catch (RuntimeException e) {
            release(id);
            throw e;
        }
        client.join(stream::signal, stream::finish);
        stream.onClose(() -> {
            client.leave();
            release(id);
        });
        return stream;
    }

    private void release(SubscriptionId id) {
        feeds.computeIfPresent(id, (key, used) -> {
            if (used.clients() > 1) {
                return new InUse(used.feed(), used.tenant(), used.clients() - 1);
            }
            used.feed().close(Problem.unavailable("The feed has ended. Connect again."));
            return null;
        });
    }

    private void receive(SubscriptionId id, byte[] json) {
        InUse used = feeds.get(id);
        if (used == null) {
            return;
        }
        Allowance.Claim queued = budget.of(MemoryUse.LIVE_UPDATES).claim(used.tenant());
        if (!queued.growIfAnyRoom(json.length)) {
            refresh.wake();
            return;
        }
        published.add(() -> {
            queued.close();
            used.feed().update(json);
        });
        dispatch.wake();
    }

    private void dispatch() {
        for (Runnable next = published.poll(); next != null; next = published.poll()) {
            next.run();
        }
    }

    private void refreshOrEnd(SubscriptionId id, LiveFeed feed) {
        try {
            refresh(id, feed);
        } catch (Problem outgrown) {
            // Its clients have been ended, and hear why when they connect again.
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
        feed.retain(value -> {
            KnownDevice device = catalog.device(tenant, value.device());
            // A point that the catalog has never heard of is newer than the catalog.
            return device != null
                    && !device.removedPoints().containsKey(value.point())
                    && subscription.points().matches(value.device(), value.point());
        });
        var some = new ArrayList<VisiblePoint>();
        catalog.select(tenant, subscription.points()).forEach(point -> {
            some.add(point);
            if (some.size() == POINTS_AT_ONCE) {
                feed.refresh(latest.of(some));
                some.clear();
            }
        });
        feed.refresh(latest.of(some));
    }
}
