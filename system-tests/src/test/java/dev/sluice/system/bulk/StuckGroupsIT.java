package dev.sluice.system.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.HttpTarget.Answer;
import dev.sluice.testing.Installation;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StuckGroupsIT {
    @Test
    void prometheusSeesAGroupThatPausedItselfOrWaitsButNotOneThatWasToldTo() {
        try (HttpTarget target = new HttpTarget(call -> Answer.of(404))) {
            Bulk refused = Bulk.to(target, Map.of());
            Bulk held = Bulk.to(target, Map.of());
            Bulk asTold = Bulk.to(target, Map.of());
            refused.limit(Map.of("maxConcurrency", 1));
            Bulk paced = Bulk.to(target, Map.of());
            paced.limit(Map.of("ratePerSecond", 1));
            held.limit(Map.of("paused", true));
            String later = "&startAt=" + Instant.now().plus(Duration.ofHours(1));
            List<Group> groups = List.of(
                    asTold.submit(1, later),
                    asTold.submit(1, later),
                    paced.submit(500),
                    paced.submit(500),
                    held.submit(1),
                    refused.submit(50, "&pauseAtFailures=1"));
            groups.get(0).control("pause");

            Bulk.eventually(() -> gauge("self_paused", refused) == 1 && gauge("waiting_age_seconds", held) > 0);

            assertThat(gauge("waiting_age_seconds", refused)).isZero();
            assertThat(gauge("self_paused", held)).isZero();
            assertThat(gauge("waiting_age_seconds", paced)).isZero();
            assertThat(gauge("self_paused", asTold)).isZero();
            assertThat(gauge("waiting_age_seconds", asTold)).isZero();
            groups.forEach(Group::cancel);
        }
    }

    private static double gauge(String name, Bulk bulk) {
        return Installation.shared()
                .admin()
                .get("/actuator/prometheus")
                .body()
                .lines()
                .filter(line -> line.startsWith("sluice_bulk_groups_" + name) && line.contains(bulk.action()))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                .findAny()
                .orElse(Double.NaN);
    }
}
