package dev.sluice.iot.subscription.live;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.budget.Allowance;
import dev.sluice.core.budget.MemoryBudget;
import dev.sluice.core.budget.MemoryUse;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.redis.ChannelListener;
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
import dev.sluice.iot.subscription.Subscription;
import dev.sluice.iot.subscription.SubscriptionId;
import dev.sluice.iot.subscription.Subscriptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.stereotype.Component;

/** Keeps a feed for each subscription that has clients on this node. */
@Component
@ConditionalOnRole(Role.API)
class LiveFeeds implements Channel.Audience {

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
    private final ChannelListener<SubscriptionId> listener;
    private final Set<SubscriptionId> behind = ConcurrentHashMap.newKeySet();
    private final Queue<Runnable> published = new ConcurrentLinkedQueue<>();
    private final Loop dispatch = Loop.every("live-dispatch", Duration.ofMinutes(1), this::dispatch);
    private final Loop refresh = Loop.every("live-refresh", Duration.ofSeconds(1), this::refreshThoseBehind);
    private long roundAt = System.nanoTime();

    LiveFeeds(
            Subscriptions subscriptions,
            Catalogs catalogs,
            LatestValues latest,
            EventStreams streams,
            MemoryBudget budget,
            RedisConnectionFactory connections,
            KeyPrefix stage) {
        this.listener = Channel.LIVE.listener(connections, stage, this);
        this.budget = budget;
        this.subscriptions = subscriptions;
        this.catalogs = catalogs;
        this.latest = latest;
        this.streams = streams;
    }

    @Bean
    Loop liveListener() {
        return listener.loop();
    }

    @Override
    public Set<SubscriptionId> wanted() {
        return feeds.keySet();
    }

    @Override
    public void catchUp(SubscriptionId id) {
        behind.add(id);
        refresh.wake();
    }

    @Bean
    Loop liveDispatch() {
        return dispatch;
    }

    @Bean
    Loop liveRefresh() {
        return refresh;
    }

    /** A feed takes another snapshot once its channel is heard, so that no value falls between the two. */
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
        listener.listenTo(id);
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

    @Override
    public void receive(SubscriptionId id, byte[] json) {
        InUse used = feeds.get(id);
        if (used == null) {
            return;
        }
        Allowance.Claim queued = budget.of(MemoryUse.LIVE_UPDATES).claim(used.tenant());
        if (!queued.growIfAnyRoom(json.length)) {
            catchUp(id);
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

    private void refreshThoseBehind() {
        if (System.nanoTime() - roundAt >= 0) {
            roundAt = System.nanoTime() + REFRESH.toNanos();
            behind.addAll(feeds.keySet());
        }
        Loop.forEach(List.copyOf(behind), id -> {
            behind.remove(id);
            Optional.ofNullable(feeds.get(id)).ifPresent(used -> refreshOrEnd(id, used.feed()));
        });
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
                    && subscription.points().matches(value.device(), value.point(), catalog.labelsFor(tenant));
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
