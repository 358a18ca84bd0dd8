package dev.sluice.iot.mqtt;

import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.ingest.IngestStreams;
import dev.sluice.iot.value.ValueBatch;
import java.util.List;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.integration.channel.DirectChannel;
import org.springframework.integration.dsl.IntegrationFlow;

/**
 * <pre>
 * a link's messages ── decode ── append to the ingest streams and the journal
 * </pre>
 *
 * The channel is direct, so when a send returns the values are accepted, and the messages can be acknowledged.
 */
@Configuration(proxyBeanMethods = false)
class MqttFlow {

    @Bean
    DirectChannel mqttArrivals() {
        return new DirectChannel();
    }

    @Bean
    @ConditionalOnRole(Role.POLLER)
    IntegrationFlow acceptMqttValues(DirectChannel mqttArrivals, IngestStreams streams) {
        return IntegrationFlow.from(mqttArrivals)
                .transform(Arrivals.class, Arrivals::values)
                .<List<ValueBatch>>handle((values, headers) -> {
                    if (!values.isEmpty()) {
                        streams.append(values);
                    }
                    return null;
                })
                .get();
    }
}
