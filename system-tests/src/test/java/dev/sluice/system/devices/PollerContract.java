package dev.sluice.system.devices;

import static dev.sluice.testing.ModbusPeer.HOLDING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.ModbusPeer;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** What every poller does, however it reaches the centre. */
abstract class PollerContract {
    @AutoClose
    final ModbusPeer peer = ModbusPeer.tcp().set(1, HOLDING, 0, 10, 20);

    @AutoClose
    final Site site = Site.shared();

    /** A site that such a poller serves. */
    abstract String place();

    void addMeter() {
        site.device("meter", peer.device(1), "site", place(), "pollInterval", "200ms");
        site.holding("meter", "name,address,writable,scale\npower,0,false,\nsetpoint,1,true,0.1");
    }

    @Test
    void itPollsFollowsAnEditAndReportsAnOutage() throws IOException {
        addMeter();
        site.awaitLatest("meter", Map.of("power", "10"));
        site.holding("meter", "name,address\nrenamed,1");
        site.awaitLatest("meter", Map.of("renamed", "20"));
        site.awaitStatus("meter", "online");

        peer.stop();

        assertThat(site.awaitStatus("meter", "offline").get("lastError").asString())
                .isNotEmpty();
        site.awaitLatest("meter", Map.of("renamed", "bad"));
    }

    @Test
    void itAnswersATestReadAndWritesInOrder() {
        addMeter();

        JsonNode read = site.api()
                .post("/devices/meter/test-read", Map.of("point", "power"))
                .ok()
                .json();
        site.api().post("/devices/meter/test-read", Map.of("point", "absent")).expect(404);
        List<JsonNode> results = site.results(site.submit(Stream.of(1.1, 2.2, 3.3)
                .map(value -> Map.of("device", "meter", "point", "setpoint", "value", value))
                .toList()));

        assertThat(read.get("value").asInt()).isEqualTo(10);
        assertThat(results).map(Site::outcome).containsOnly("succeeded");
        assertThat(results.get(2).toString()).contains("\"previous\":2.2", "\"readBack\":3.3");
        assertThat(peer.requests().stream().filter(ModbusPeer.Request::isWrite).map(ModbusPeer.Request::count))
                .containsExactly(11, 22, 33);
    }

    @Test
    void aCancelledGroupWritesNoMore() {
        var setpoints = new Setpoints(site, peer, place());
        setpoints.answer(3);

        setpoints.control("cancel");
        setpoints.answerAll();

        setpoints.awaitResults(4, "cancelled");
        setpoints.assertNoneLeftAfter(4);
    }

    @Test
    void itSignsInToABrokerAndKeepsTheTimesThatMessagesState() throws IOException {
        Instant measured = Instant.now().minusSeconds(600).truncatedTo(ChronoUnit.SECONDS);
        try (var broker = new Mosquitto()) {
            site.device("flat", broker.device(), "site", place());
            site.points("flat", "", "name,topic,pointer,timePointer\nheat,json,/t,/at\ndoor,json,/open,")
                    .ok();
            broker.awaitSubscription("json");

            broker.publish("json", "{\"t\": 21.5, \"open\": true, \"at\": \"" + measured + "\"}");

            site.awaitLatest("flat", Map.of("heat", "21.5", "door", "true"));
            assertThat(site.api()
                            .all("/values/latest?device=flat&point=heat")
                            .get(0)
                            .get("at")
                            .asString())
                    .isEqualTo(measured.toString());
            assertThat(Instant.parse(site.api()
                            .all("/values/latest?device=flat&point=door")
                            .get(0)
                            .get("at")
                            .asString()))
                    .isBetween(measured.plusSeconds(599), Instant.now().plusSeconds(1));
        }
    }
}
