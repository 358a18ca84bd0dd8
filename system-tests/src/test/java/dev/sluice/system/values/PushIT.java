package dev.sluice.system.values;

import static dev.sluice.system.values.Site.at;
import static dev.sluice.system.values.Site.eventually;
import static dev.sluice.system.values.Site.numbered;
import static dev.sluice.system.values.Site.numbers;
import static dev.sluice.system.values.Site.range;
import static dev.sluice.system.values.Site.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Events;
import dev.sluice.testing.Installation;
import dev.sluice.testing.Response;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class PushIT {

    private final Site site = Site.with("meter");

    private Response ndjson(String lines) {
        return site.api().send("POST", "/values", "application/x-ndjson", lines);
    }

    @Test
    void everyKindOfValueReadsBackExactlyInLatestHistoryAndBothChannels() {
        List<String> literals = List.of(
                "230.1",
                "-7",
                "9007199254740993",
                "18446744073709551615",
                "-9223372036854775808",
                "1.0E-300",
                "true",
                "null",
                "\"\\u0000 é😀\\n\\\"{x}\"");
        site.subscribe("all", "both");
        ConsumerGroup group = site.group("all", "g");
        var expected = new ArrayList<JsonNode>();
        for (String literal : literals) {
            expected.add(JsonMapper.shared()
                    .readTree(
                            "{\"device\":\"meter\",\"point\":\"p/%s ü\",\"value\":%s,\"at\":\"%s\",\"quality\":\"uncertain\",\"reason\":\"r\"}"
                                    .formatted(expected.size(), literal, at(1).plusMillis(5))));
        }

        try (Events live = site.api().events("/subscriptions/all/live")) {
            assertThat(site.api()
                            .post("/values", expected)
                            .expect(202)
                            .json()
                            .required("accepted")
                            .intValue())
                    .isEqualTo(literals.size());

            assertThat(List.copyOf(live.awaitEvent(event -> !event.isEmpty()).values()))
                    .isEqualTo(expected);
        }
        assertThat(group.consume(literals.size())).isEqualTo(expected);
        assertThat(site.latest("meter")).isEqualTo(expected);
        site.awaitDrained();
        for (JsonNode value : expected) {
            assertThat(site.history("meter", value.required("point").asString()))
                    .containsExactly(value);
        }
        assertThat(Mirrored.values(Installation.shared().servers(), site, "meter"))
                .containsExactlyElementsOf(
                        expected.stream().map(value -> value.required("value")).toList());
    }

    @Test
    void theLatestValueIsTheOneMeasuredLastAndTheFirstOfTwoWithOneTimeWins() {
        site.push("meter", "p", 20, 20);
        site.awaitDrained();
        site.push("meter", "p", 10, 10);
        site.push("meter", "p", 99, 20);
        site.awaitDrained();

        assertThat(numbers(site.latest("meter"))).containsExactly(20L);
        assertThat(numbers(site.history("meter", "p"))).containsExactly(10L, 20L);
        assertThat(Mirrored.values(Installation.shared().servers(), site, "meter"))
                .extracting(JsonNode::intValue)
                .containsExactly(20);
    }

    @Test
    void theMirrorGetsEveryPointOfABacklogOfSeveralPasses() {
        site.push(IntStream.range(0, 100_000)
                .mapToObj(n -> value("meter", "p%03d".formatted(n / 1000), n, n % 1000))
                .toList());
        site.awaitDrained();

        assertThat(Mirrored.values(Installation.shared().servers(), site, "meter"))
                .extracting(JsonNode::longValue)
                .isEqualTo(range(0, 100).stream().map(n -> 1000 * n + 999).toList());
    }

    @Test
    void valuesWithoutATimeAreAllKeptHoweverQuicklyTheyCome() {
        IntStream.range(0, 100)
                .parallel()
                .forEach(n -> site.push(List.of(Map.of("device", "meter", "point", "p", "value", n))));

        eventually()
                .untilAsserted(() -> assertThat(numbers(site.history("meter", "p")))
                        .containsExactlyInAnyOrderElementsOf(range(0, 100)));
    }

    @Test
    void aRefusedPushNamesEveryFaultyLineAndStoresNothing() {
        Response reply = ndjson("""
                {"device":"meter","point":"good","value":1}
                {"device":"meter","point":"p"}
                {"device":"meter","point":"p","value":{"a":1}}
                {"device":"meter","point":"p","value":1,"at":"2999-01-01T00:00:00Z"}
                {"device":"meter","point":"p","value":1,"at":"2001-01-01T00:00:00Z"}
                {"device":"meter","point":"p","value":1,"at":"2030-01-01T00:00:00"}
                {"device":"meter","point":"p","value":1,"timestamp":5}
                {"device":"meter","point":"p","value":1e999}
                {"device":"meter","point":"p","value":1,"quality":"fine"}
                {"device":"meter","point":"p","value":"\\ud800"}
                {"device":"meter","point":"a\\u0000b","value":1}
                {"device":"meter","point":"good","value":2}
                {"device":"ghost","point":"p","value":1}
                7
                """).expect(400);

        assertThat(reply.json().required("errors").values())
                .extracting(error -> error.required("line").intValue() + " "
                        + error.path("field").asString(""))
                .containsExactlyInAnyOrder(
                        "2 value",
                        "3 value",
                        "4 at",
                        "5 at",
                        "6 at",
                        "7 timestamp",
                        "8 value",
                        "9 quality",
                        "10 value",
                        "11 point",
                        "12 at",
                        "13 device",
                        "14 ");
        site.api().get("/values/latest?device=meter&point=good").expect(404);
    }

    @Test
    void aRepeatedKeyIsRefusedAndAFaultThatNeighboursShareIsNamedOnEachLine() {
        Response reply = ndjson("""
                {"device":"meter","point":"p","value":1,"value":2}
                {"device":"meter","point":"p","value":1,"at":null,"at":null}
                {"device":"meter","point":"p","value":1,"at":"2999-01-01T00:00:00Z"}
                {"device":"meter","point":"p","value":1,"at":"2999-01-01T00:00:00Z"}
                {"device":"meter","point":"p","value":1}
                {"device":"mete","point":"p","value":1}
                """).expect(400);

        assertThat(reply.detail()).contains("the key \"value\" is repeated");
        assertThat(reply.json().required("errors").values())
                .extracting(error -> error.required("line").intValue())
                .containsExactlyInAnyOrder(1, 2, 3, 4, 6);
    }

    @Test
    void malformedJsonNamesItsLine() {
        assertThat(ndjson("{\"device\":\"meter\",\"point\":\"p\",\"value\":1}\n{\"device\":oops}\n")
                        .expect(400)
                        .detail())
                .startsWith("line 2");
    }

    @Test
    void aPushPastTheLimitIsRefused() {
        ndjson("{\"device\":\"meter\",\"point\":\"p\",\"value\":1}\n".repeat(100_001))
                .expect(413);
    }

    @Test
    void aPolledOrDisabledDeviceTakesNoPushes() {
        site.customer()
                .admin()
                .put(
                        "/devices/plc",
                        Map.of("protocol", "modbus-tcp", "host", "127.0.0.1", "unitId", 1, "enabled", false))
                .ok();
        site.api()
                .put("/devices/off", Map.of("protocol", "push", "enabled", false))
                .ok();

        assertThat(site.api()
                        .post("/values", List.of(value("plc", "p", 1, 1)))
                        .expect(400)
                        .detail())
                .contains("polled");
        assertThat(site.api()
                        .post("/values", List.of(value("off", "p", 1, 1)))
                        .expect(400)
                        .detail())
                .contains("disabled");
    }

    @Test
    void latestValuesComeInPages() {
        site.push(IntStream.range(0, 2500)
                .mapToObj(n -> value("meter", "p%04d".formatted(n), n, 1))
                .toList());

        eventually()
                .untilAsserted(() -> assertThat(numbers(site.latest("meter"))).isEqualTo(range(0, 2500)));
    }

    @Test
    void deletingADeviceWithValuesOnTheirWayBlocksNothing() {
        site.rule("high", "above", "threshold", 1);
        site.push("meter", "p", 0, 0);
        site.push(numbered("meter", "p", 1, 5000));

        site.api().delete("/devices/meter").ok();

        site.awaitDrained();
        eventually()
                .untilAsserted(
                        () -> assertThat(site.api().get("/alarms?state=active").items())
                                .isEmpty());
    }
}
