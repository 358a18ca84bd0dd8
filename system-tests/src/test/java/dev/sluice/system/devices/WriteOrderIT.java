package dev.sluice.system.devices;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Installation;
import java.time.Instant;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A write has its place in the order from when it was due, whenever it gets to run. */
class WriteOrderIT {

    @AutoClose
    private final Site site = Site.shared();

    @AutoClose
    private final Thermostat thermostat = new Thermostat(site);

    @Test
    void ofTwoWritesForOneTimeTheLaterAcceptedIsTheNewer() {
        for (int round = 0; round < 3; round++) {
            Instant time = Instant.now().plusSeconds(2);
            String older = thermostat.submit(17, time);
            control(older, "pause");
            assertThat(thermostat.outcome(thermostat.submit(21, time))).isEqualTo("succeeded");

            control(older, "resume");

            assertThat(thermostat.outcome(older)).isEqualTo("superseded");
            assertThat(thermostat.value()).isEqualTo(21);
        }
    }

    @Test
    void aScheduledWriteIsNewerThanThoseThatWereDueBeforeItEvenIfItIsBroughtForward() {
        String scheduled = thermostat.submit(17, Instant.now().plusSeconds(3600));
        assertThat(thermostat.outcome(site.submit(Thermostat.write(21)))).isEqualTo("succeeded");

        site.api()
                .send("PATCH", "/task-groups/" + scheduled, "application/json", "{\"startAt\": null}")
                .ok();

        assertThat(thermostat.outcome(scheduled)).isEqualTo("succeeded");
        assertThat(thermostat.outcome(site.submit(Thermostat.write(22)))).isEqualTo("succeeded");
    }

    @Test
    void theDefaultExpiryCountsFromWhenTheWriteWasDue() {
        String group = thermostat.submit(17, Instant.now().plusSeconds(3600));
        control(group, "pause");
        Installation.shared()
                .servers()
                .jdbc()
                .sql(
                        "UPDATE task_groups SET (start_at, due_at) = (now() - interval '6 minutes', now() - interval '6 minutes') WHERE id = ?::uuid")
                .param(group)
                .update();

        control(group, "resume");

        assertThat(thermostat.outcome(group)).isEqualTo("expired");
        assertThat(thermostat.value()).isEqualTo(20);
    }

    private void control(String group, String verb) {
        site.api().post("/task-groups/" + group + "/" + verb).ok();
    }
}
