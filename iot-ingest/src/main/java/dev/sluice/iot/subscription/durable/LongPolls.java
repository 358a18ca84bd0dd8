package dev.sluice.iot.subscription.durable;

import dev.sluice.core.access.Caller;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.redis.ChannelListener;
import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.stream.WaitingLines;
import dev.sluice.iot.subscription.Channel;
import dev.sluice.iot.subscription.SubscriptionId;
import dev.sluice.iot.subscription.Subscriptions;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.stereotype.Component;
import org.springframework.web.context.request.async.DeferredResult;

/** Pulls that wait for values, in a line for each group. A Pub/Sub message wakes a subscription's lines. */
@Component
@ConditionalOnRole(Role.API)
class LongPolls implements Channel.Audience {

    static final Pulled NOTHING = new Pulled(List.of(), null, false);

    /** Nothing announces that a timeout or a delay has run out. */
    private static final Duration RETRY_WHILE_PENDING = Duration.ofMillis(250);

    private static final Duration RETRY = Duration.ofSeconds(1);

    private record GroupId(SubscriptionId subscription, String name) {}

    private final WaitingLines<GroupId, Pulled> lines = new WaitingLines<>("pulls", NOTHING);
    private final Subscriptions subscriptions;
    private final ChannelListener<SubscriptionId> wakeUps;

    LongPolls(Subscriptions subscriptions, RedisConnectionFactory connections, KeyPrefix stage) {
        this.subscriptions = subscriptions;
        this.wakeUps = Channel.WAKE.listener(connections, stage, this);
    }

    @Bean
    Loop pullWakeUps() {
        return wakeUps.loop();
    }

    /** Repeats {@code pull} until it finds something, {@code wait} is over or the caller's key has gone. */
    DeferredResult<Pulled> start(Caller caller, Group group, Duration wait, Supplier<Pulled> pull) {
        var id = new GroupId(group.subscription().id(), group.settings().name());
        DeferredResult<Pulled> result = lines.join(
                caller.account(),
                id,
                wait,
                () -> caller.isActive() ? look(pull.get()) : new WaitingLines.Look<>(NOTHING, null));
        if (!result.hasResult()) {
            wakeUps.listenTo(id.subscription());
        }
        return result;
    }

    @Override
    public Set<SubscriptionId> wanted() {
        return lines.keys().stream().map(GroupId::subscription).collect(Collectors.toSet());
    }

    @Override
    public void receive(SubscriptionId id, byte[] message) {
        catchUp(id);
    }

    @Override
    public void catchUp(SubscriptionId id) {
        Optional.ofNullable(subscriptions.asLoaded().byId(id))
                .ifPresent(found -> found.groups().keySet().forEach(name -> lines.wake(new GroupId(id, name))));
    }

    @EventListener(ContextClosedEvent.class)
    void close() {
        lines.close();
    }

    private static WaitingLines.Look<Pulled> look(Pulled pulled) {
        Duration pause = pulled.anyPending() ? RETRY_WHILE_PENDING : RETRY;
        return new WaitingLines.Look<>(pulled, pulled.hasNothing() ? pause : null);
    }
}
