package dev.sluice.iot.pipeline.routing;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.budget.MemoryBudget;
import dev.sluice.core.budget.MemoryUse;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.catalog.Catalog;
import dev.sluice.iot.device.catalog.Catalogs;
import dev.sluice.iot.subscription.Channel;
import dev.sluice.iot.subscription.SubscriptionIndex;
import dev.sluice.iot.subscription.Subscriptions;
import dev.sluice.iot.subscription.durable.StreamWriter;
import dev.sluice.iot.subscription.live.LiveCoalescer;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.function.Consumer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.integration.channel.DirectChannel;
import org.springframework.integration.dsl.IntegrationFlow;
import org.springframework.integration.expression.FunctionExpression;
import org.springframework.integration.redis.outbound.RedisPublishingMessageHandler;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageHandler;
import org.springframework.messaging.support.MessageBuilder;

/**
 * <pre>
 * ingest pass ── split by tenant ─┬ realtime: newest per point each 100 ms ─ each subscription's Pub/Sub channel
 *                                 └ durable:  each subscription's stream
 * </pre>
 *
 * Every channel is direct, so a stream write has succeeded, or thrown, before the pass is acknowledged.
 */
@Configuration(proxyBeanMethods = false)
@ConditionalOnRole(Role.PIPELINE)
class RoutingFlows {

    private static final String REDIS_CHANNEL = "redisChannel";

    @Bean
    DirectChannel ingestPasses() {
        return new DirectChannel();
    }

    @Bean
    DirectChannel liveUpdates() {
        return new DirectChannel();
    }

    @Bean
    IntegrationFlow routeByDeliveryReliability(
            DirectChannel ingestPasses,
            Subscriptions subscriptions,
            Catalogs catalogs,
            LiveCoalescer live,
            StreamWriter durable) {
        return IntegrationFlow.from(ingestPasses)
                .splitWith(splitter -> splitter.<Router.OwnedPass>function(
                                owned -> byTenant(owned, subscriptions.current(), catalogs.current()))
                        .expectedType(Router.OwnedPass.class)
                        .applySequence(false))
                .routeToRecipients(router -> router.<Routed>recipientFlow(
                                Routed::isLive, flow -> flow.handle(into(routed -> offer(routed, live))))
                        .<Routed>recipientFlow(
                                Routed::isDurable, flow -> flow.handle(into(routed -> append(routed, durable)))))
                .get();
    }

    @Bean
    IntegrationFlow publishLiveUpdates(DirectChannel liveUpdates, RedisConnectionFactory connections) {
        var publisher = new RedisPublishingMessageHandler(connections);
        publisher.setTopicExpression(new FunctionExpression<Message<?>>(
                message -> requireNonNull(message.getHeaders().get(REDIS_CHANNEL))));
        return IntegrationFlow.from(liveUpdates).handle(publisher).get();
    }

    @Bean
    LiveCoalescer liveCoalescer(
            DirectChannel liveUpdates,
            KeyPrefix stage,
            Subscriptions subscriptions,
            MemoryBudget budget,
            MeterRegistry meters,
            Catalogs catalogs) {
        return new LiveCoalescer(
                tenant -> subscriptions.current().live(tenant),
                (subscription, json) -> liveUpdates.send(MessageBuilder.withPayload(json)
                        .setHeader(REDIS_CHANNEL, Channel.LIVE.of(stage, subscription))
                        .build()),
                budget.of(MemoryUse.LIVE_UPDATES),
                meters.counter("sluice.live.dropped"),
                catalogs.asLoaded());
    }

    @Bean
    Loop livePublishing(LiveCoalescer live) {
        return live.loop();
    }

    private static List<Routed> byTenant(Router.OwnedPass owned, SubscriptionIndex subscriptions, Catalog catalog) {
        return TenantPass.of(owned.pass(), catalog).stream()
                .map(values -> new Routed(
                        values,
                        subscriptions.live(values.tenant()),
                        subscriptions.durable(values.tenant()),
                        owned.shard(),
                        owned.lease()))
                .filter(routed -> routed.isLive() || routed.isDurable())
                .toList();
    }

    private static void offer(Routed routed, LiveCoalescer live) {
        routed.values()
                .batches()
                .forEach(batch -> live.offer(routed.values().tenant(), batch.deviceName(), batch.readings()));
    }

    private static void append(Routed routed, StreamWriter durable) {
        durable.appendAll(
                routed.values()
                        .selections(routed.durable())
                        .map(selection ->
                                new StreamWriter.Append(selection.subscription().id(), selection.entries()))
                        .iterator(),
                routed.shard(),
                routed.lease());
    }

    private static MessageHandler into(Consumer<Routed> channel) {
        return message -> channel.accept((Routed) message.getPayload());
    }
}
