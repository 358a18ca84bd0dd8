package dev.sluice.iot.edge.uplink;

import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.role.SluiceSettings;
import dev.sluice.iot.device.question.QuestionSource;
import dev.sluice.iot.device.question.StoredQuestions;
import dev.sluice.iot.device.write.StoredWrites;
import dev.sluice.iot.device.write.WriteSource;
import dev.sluice.iot.driver.polling.DeviceSource;
import dev.sluice.iot.driver.polling.PollingSettings;
import dev.sluice.iot.driver.polling.StoredDevices;
import dev.sluice.iot.edge.spool.Forwarder;
import dev.sluice.iot.pipeline.ingest.IngestStreams;
import dev.sluice.iot.value.NodeClock;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Joins a node's own poller to PostgreSQL and Redis. An edge has the same interfaces over HTTP. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnRole(Role.POLLER)
class DirectPolling {
    @Bean
    Forwarder forwarder(
            IngestStreams streams,
            NodeClock clock,
            SluiceSettings sluice,
            PollingSettings polling,
            MeterRegistry registry) {
        Path file = sluice.dataPath().resolve("poller").resolve("spool.mv");
        return new Forwarder(
                streams::append, clock::date, file, polling.spoolSize().toBytes(), registry);
    }

    @Bean
    DeviceSource deviceSource(StoredDevices devices, PollingSettings polling) {
        return devices.of(polling.site());
    }

    @Bean
    WriteSource writeSource(StoredWrites writes, PollingSettings polling) {
        return writes.of(polling.site());
    }

    @Bean
    QuestionSource questionSource(StoredQuestions questions, PollingSettings polling) {
        return questions.of(polling.site());
    }
}
