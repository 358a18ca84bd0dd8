package dev.sluice.iot.subscription.durable;

import dev.sluice.core.loop.Loop;
import dev.sluice.core.metrics.Gauges;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.subscription.Subscriptions;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Shows each consumer group's figures to Prometheus. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnRole(Role.PIPELINE)
class GroupGauges {

    @Bean
    Loop consumerGroupGauges(MeterRegistry meters, Subscriptions subscriptions, GroupCommands commands) {
        return new Gauges<GroupStatus>(
                        meters,
                        group -> Tags.of(
                                "tenant", group.tenant(), "subscription", group.subscription(), "group", group.name()))
                .add("sluice.subscription.backlog", GroupStatus::backlog)
                .add("sluice.subscription.pending", GroupStatus::pending)
                .add("sluice.subscription.oldest.age.seconds", group -> group.oldestAgeMs() / 1000.0)
                .add("sluice.subscription.dead.letters", GroupStatus::deadLetters)
                .add("sluice.subscription.dropped", GroupStatus::dropped)
                .refreshedFrom(
                        "group-gauges",
                        Duration.ofSeconds(5),
                        () -> Group.of(subscriptions.current().all()).stream()
                                .map(commands::status)
                                .toList());
    }
}
