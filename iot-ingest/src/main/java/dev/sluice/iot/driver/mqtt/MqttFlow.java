package dev.sluice.iot.driver.mqtt;

import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.role.RunsOnEdge;
import dev.sluice.iot.edge.spool.Outlet;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.integration.channel.DirectChannel;
import org.springframework.integration.dsl.IntegrationFlow;

/**
 * <pre>
 * a link's messages ── decode ── store: in the ingest streams and the journal, or an edge's spool
 * </pre>
 *
 * The channel is direct, so when a send returns the values are accepted, and the messages can be acknowledged.
 */
@Configuration(proxyBeanMethods = false)
@RunsOnEdge
class MqttFlow {

    @Bean
    DirectChannel mqttArrivals() {
        return new DirectChannel();
    }

    @Bean
    @ConditionalOnRole(Role.POLLER)
    IntegrationFlow acceptMqttValues(DirectChannel mqttArrivals, Outlet outlet) {
        return IntegrationFlow.from(mqttArrivals)
                .transform(Arrivals.class, Arrivals::values)
                .<Arrivals.Values>handle((values, headers) -> {
                    if (!values.stamped().isEmpty() || !values.stated().isEmpty()) {
                        outlet.store(values.stamped(), values.stated());
                    }
                    return null;
                })
                .get();
    }
}
