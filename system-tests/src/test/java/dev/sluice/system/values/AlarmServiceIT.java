package dev.sluice.system.values;

import static dev.sluice.system.values.Site.at;
import static dev.sluice.system.values.Site.numbered;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;

class AlarmServiceIT {

    private final Site site = Site.with("boiler");

    @Test
    void whatAKilledConsumerHeldReachesTheNextOne() throws IOException {
        site.subscribe("all", "durable");
        ConsumerGroup group = site.group("all", "alarms", "ackTimeout", "10m");
        site.push(numbered("boiler", "temp", 0, 5000));
        group.awaitFigure("backlog", 5000);

        // Its lines are more than a pipe holds, so it stalls between the pull and the ack.
        try (var doomed = new AlarmServiceProcess(site, group, 80)) {
            assertThat(doomed.read(1)).containsExactly("ALARM boiler temp " + at(81) + " 81");
        }
        assertThat(group.figure("pending")).isEqualTo(5);
        site.group("all", "alarms", "ackTimeout", "1s", "maxDeliveries", 1000);

        try (var next = new AlarmServiceProcess(site, group, 4997)) {
            assertThat(next.read(2))
                    .containsExactly(
                            "ALARM boiler temp " + at(4998) + " 4998", "ALARM boiler temp " + at(4999) + " 4999");
            group.awaitFigure("pending", 0);
        }
        assertThat(group.figure("deadLetters")).isZero();
    }
}
