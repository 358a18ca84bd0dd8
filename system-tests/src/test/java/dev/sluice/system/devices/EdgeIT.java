package dev.sluice.system.devices;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sluice.system.WrongClock;
import dev.sluice.testing.Api;
import dev.sluice.testing.Installation;
import dev.sluice.testing.SluiceNode;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** An edge whose clock is years behind. */
class EdgeIT extends PollerContract {
    private static final String PLACE = "annex";

    private static SluiceNode edge;

    @BeforeAll
    static void start() {
        Api admin = Installation.shared().admin();
        edge = SluiceNode.edge(admin, PLACE, admin.address())
                .environment(WrongClock.by("-3000d"))
                .launch();
        Edges.await(admin, PLACE, state -> state.get("pollers").asInt() == 1);
    }

    @AfterAll
    static void stop() {
        edge.terminate();
    }

    @Override
    String place() {
        return PLACE;
    }

    @Test
    void itsSiteShowsItsStateAndItsValuesHaveTheCentresTime() {
        Instant before = Instant.now().minusSeconds(1);
        addMeter();
        site.awaitLatest("meter", Map.of("power", "10"));

        JsonNode state = Edges.await(site.admin(), PLACE, any -> true);
        JsonNode read = site.api()
                .post("/devices/meter/test-read", Map.of("point", "power"))
                .ok()
                .json();

        assertThat(state.get("clockOffsetMs").asLong())
                .isCloseTo(-Duration.ofDays(3000).toMillis(), within(2000L));
        assertThat(state.get("version").asString()).matches("\\d+\\.\\d+.*");
        assertThat(List.of(
                        read.get("at"),
                        site.api().all("/values/latest?device=meter").get(0).get("at"),
                        site.awaitStatus("meter", "online").get("lastSeenAt")))
                .allSatisfy(at -> assertThat(Instant.parse(at.asString()))
                        .isBetween(before, Instant.now().plusSeconds(1)));
    }

    @Test
    void aDeviceWhoseSiteHasNoPollerSaysSo() {
        site.device("far", peer.device(1), "site", "unstaffed");

        assertThat(site.api().all("/devices?noPoller=true"))
                .singleElement()
                .matches(device -> device.get("lastError").asString().contains("no poller"));
        assertThat(Edges.await(site.admin(), "unstaffed", any -> true)
                        .get("status")
                        .asString())
                .isEqualTo("no-poller");
    }

    @Test
    void aMistypedKeyEndsTheFirstStartInOneLine() {
        try (SluiceNode stranger = SluiceNode.edge(
                        site.admin(), PLACE, site.admin().address())
                .environment(Map.of("SLUICE_SITE_KEY", "sluice_site.wrong"))
                .launch()) {
            assertThat(stranger.awaitExit()).isEqualTo(1);
            assertThat(stranger.output().lines().filter(line -> line.startsWith("sluice:") || line.startsWith("\tat")))
                    .containsExactly(
                            "sluice: The centre refuses SLUICE_SITE_KEY. This key is unknown or has been revoked.");
        }
    }
}
