package dev.sluice.iot.driver.polling;

import dev.sluice.core.loop.Loop;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.role.RunsOnEdge;
import dev.sluice.iot.value.CentreClock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.springframework.context.annotation.Bean;
import org.springframework.stereotype.Component;

/** Reports how this node's devices are: changes at once, and all of them often enough to show that it is alive. */
@Component
@RunsOnEdge
@ConditionalOnRole(Role.POLLER)
class HealthReporter {
    private static final long ALL_EVERY = TimeUnit.SECONDS.toNanos(5);

    private final LinkPollers linkPollers;
    private final DeviceSource centre;
    private final CentreClock clock;
    private Map<Long, DeviceSource.Report> reported = Map.of();
    private long allReportedAt = System.nanoTime();

    HealthReporter(LinkPollers linkPollers, DeviceSource centre, CentreClock clock) {
        this.linkPollers = linkPollers;
        this.centre = centre;
        this.clock = clock;
    }

    @Bean
    Loop deviceHealth() {
        return Loop.every("device-health", Duration.ofMillis(250), this::report);
    }

    private void report() {
        var now = new HashMap<Long, DeviceSource.Report>();
        linkPollers.devices().forEach(polled -> {
            Health health = polled.health();
            long id = polled.device().id().value();
            if (health != null) {
                long seen = health.lastSeenAt() == 0
                        ? 0
                        : clock.timeOf(health.lastSeenAt()).orElse(0);
                now.put(
                        id,
                        new DeviceSource.Report(
                                id, polled.device().revision(), health.error(), seen, health.warning()));
            }
        });
        boolean all = System.nanoTime() - allReportedAt > ALL_EVERY;
        List<DeviceSource.Report> due =
                now.values().stream().filter(report -> all || isNews(report)).toList();
        if (!due.isEmpty()) {
            centre.report(due);
        }
        reported = now;
        if (all) {
            allReportedAt = System.nanoTime();
        }
    }

    private boolean isNews(DeviceSource.Report report) {
        DeviceSource.Report last = reported.get(report.id());
        return last == null
                || last.revision() != report.revision()
                || !Objects.equals(last.error(), report.error())
                || !Objects.equals(last.warning(), report.warning());
    }
}
