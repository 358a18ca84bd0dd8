package dev.sluice.iot.polling;

import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.role.SluiceSettings;
import dev.sluice.iot.ingest.IngestStreams;
import dev.sluice.iot.spool.Forwarder;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.nio.file.Path;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

@Configuration(proxyBeanMethods = false)
@ConditionalOnRole(Role.POLLER)
class PollingConfiguration {

    @Bean
    Forwarder forwarder(IngestStreams streams, SluiceSettings sluice, PollingSettings polling, MeterRegistry registry)
            throws IOException {
        Path file = sluice.dataPath().resolve("poller").resolve("spool.mv");
        return new Forwarder(streams::append, file, polling.spoolSize().toBytes(), registry);
    }
}
