package dev.sluice.iot.routing;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.loop.Loop;
import dev.sluice.core.redis.Stage;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.catalog.Catalogs;
import dev.sluice.iot.durable.StreamWriter;
import dev.sluice.iot.live.LiveCoalescer;
import dev.sluice.iot.subscription.Channel;
import dev.sluice.iot.subscription.Subscriptions;
import dev.sluice.iot.value.ValueJson;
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
 * ingest pass ── select by subscription ─┬ realtime: newest per point each 100 ms ─ Pub/Sub
 *                                        └ durable:  the subscription's stream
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
                .splitWith(splitter -> splitter.<Router.OwnedPass>function(owned -> Selection.of(
                                        owned.pass(), subscriptions.current(), catalogs.shares())
                                .map(selection -> new Routed(
                                        selection.subscription(), selection.values(), owned.shard(), owned.lease()))
                                .iterator())
                        .expectedType(Router.OwnedPass.class)
                        .applySequence(false))
                .routeToRecipients(router -> router.<Routed>recipientFlow(
                                Routed::isLive,
                                flow -> flow.handle(into(routed -> live.offer(
                                        routed.subscription().id(),
                                        routed.bySource().values()))))
                        .<Routed>recipientFlow(
                                Routed::isDurable,
                                flow -> flow.handle(into(routed -> durable.append(
                                        routed.subscription().id(),
                                        routed.bySource(),
                                        routed.shard(),
                                        routed.lease())))))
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
    LiveCoalescer liveCoalescer(DirectChannel liveUpdates, Stage stage) {
        return new LiveCoalescer(
                (subscription, values) -> liveUpdates.send(MessageBuilder.withPayload(ValueJson.write(values))
                        .setHeader(REDIS_CHANNEL, Channel.LIVE.of(stage, subscription))
                        .build()));
    }

    @Bean
    Loop livePublishing(LiveCoalescer live) {
        return live.loop();
    }

    private static MessageHandler into(Consumer<Routed> channel) {
        return message -> channel.accept((Routed) message.getPayload());
    }
}
