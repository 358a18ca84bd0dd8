package dev.sluice.system.values;

import static dev.sluice.system.values.Site.at;
import static dev.sluice.system.values.Site.body;
import static dev.sluice.system.values.Site.eventually;
import static dev.sluice.system.values.Site.points;
import static dev.sluice.system.values.Site.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Installation;
import dev.sluice.testing.Response;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class CalculatedIT {

    private final Site site = Site.with("flat-1", "flat-2");

    private Response list(String device, String... namesAndExpressions) {
        return site.api()
                .put(
                        "/devices/" + device + "/points",
                        IntStream.range(0, namesAndExpressions.length / 2)
                                .mapToObj(n -> Map.of(
                                        "name",
                                        namesAndExpressions[2 * n],
                                        "expression",
                                        namesAndExpressions[2 * n + 1]))
                                .toList());
    }

    private Response building(String... namesAndExpressions) {
        site.api().put("/devices/building", Map.of("protocol", "calculated")).ok();
        return list("building", namesAndExpressions);
    }

    private void awaitResults(String device, String point, String... expected) {
        eventually()
                .untilAsserted(() -> assertThat(site.history(device, point))
                        .map(result -> Duration.between(
                                                Site.START,
                                                Instant.parse(result.get("at").asString()))
                                        .toSeconds()
                                + ": "
                                + result.get(result.get("value").isNull() ? "reason" : "value")
                                        .asString())
                        .containsExactly(expected));
    }

    private void both(long second, long first, long other) {
        site.push(List.of(value("flat-1", "power", first, second), value("flat-2", "power", other, second)));
    }

    @Test
    void aRuleFiresOnAFanThatIsCommandedOnButNotRunning() {
        list("flat-1", "failed", "point('command') && !point('running')").ok();
        site.rule("fan", "equals", "threshold", true, "points", points("*", "failed"));

        site.push(List.of(value("flat-1", "command", false, 0), value("flat-1", "running", 0, 0)));
        awaitResults("flat-1", "failed", "0: false");
        site.push(List.of(
                value("flat-1", "command", true, 1),
                value("flat-1", "running", 1, 1),
                value("flat-1", "running", 0, 2)));

        awaitResults("flat-1", "failed", "0: false", "1: false", "2: true");
        eventually()
                .untilAsserted(() -> assertThat(site.alarms())
                        .map(alarm -> Instant.parse(alarm.get("raisedAt").asString()))
                        .containsExactly(at(2)));
        assertThat(site.api()
                        .post("/values", List.of(value("flat-1", "failed", false, 3)))
                        .expect(400)
                        .detail())
                .contains("is calculated");
    }

    @Test
    void aTotalNamesTheMeterThatItLacksAndFollowsItsBacklog() {
        building("power", "sum('flat-*', 'power')", "double", "2 * point('power')")
                .ok();
        both(0, 1, 10);
        both(2, 2, 20);
        awaitResults("building", "power", "0: 11", "2: 22");

        site.push(List.of(value("flat-1", "power", 3, 300), value("flat-1", "power", 4, 600)));
        awaitResults(
                "building",
                "power",
                "0: 11",
                "2: 22",
                "300: 23",
                "302: flat-2 / power has gone silent",
                "600: flat-2 / power has gone silent");
        both(660, 5, 50);
        site.push(List.of(value("flat-2", "power", 30, 300), value("flat-2", "power", 40, 600)));

        awaitResults("building", "power", "0: 11", "2: 22", "300: 33", "600: 44", "660: 55");
        awaitResults("building", "double", "0: 22", "2: 44", "300: 66", "600: 88", "660: 110");
        site.api().put("/devices/flat-3", Map.of("protocol", "push")).ok();
        eventually()
                .untilAsserted(() -> assertThat(
                                site.latest("building").get(1).path("reason").asString(""))
                        .isEqualTo("flat-3 has no points yet"));
    }

    @Test
    void aLateValueLeavesResultsOfAnEarlierExpressionAlone() {
        building("power", "sum('flat-*', 'power')").ok();
        both(0, 1, 10);
        both(60, 2, 20);
        awaitResults("building", "power", "0: 11", "60: 22");
        building("power", "max('flat-*', 'power')").ok();
        awaitResults("building", "power", "0: 11", "60: 22", "60: 20");
        both(180, 4, 40);
        awaitResults("building", "power", "0: 11", "60: 22", "60: 20", "180: 40");

        both(30, 7, 70);
        both(120, 3, 30);

        awaitResults("building", "power", "0: 11", "60: 22", "60: 20", "120: 30", "180: 40");
    }

    @Test
    void noMeterLeavesATotalByBeingRenamedRemovedOrDisabled() {
        Map<String, String> net = Map.of("name", "net", "expression", "point('power')");
        for (String flat : List.of("flat-1", "flat-2")) {
            site.api()
                    .put("/devices/" + flat + "/points", List.of(Map.of("name", "power"), net))
                    .ok();
        }
        building("total", "sum('flat-*', 'net')").ok();
        both(0, 1, 10);
        awaitResults("building", "total", "0: 11");

        assertThat(site.api()
                        .send("PATCH", "/devices/flat-2/points?point=net", "application/json", Map.of("name", "rest"))
                        .expect(409)
                        .detail())
                .contains("would leave the point out");
        site.api()
                .put("/devices/flat-2", Map.of("protocol", "push", "enabled", false))
                .ok();
        eventually()
                .untilAsserted(
                        () -> assertThat(site.latest("building").toString()).contains("its device is disabled"));
        site.api()
                .put("/devices/flat-2/points", List.of(Map.of("name", "power")))
                .ok();
        eventually()
                .untilAsserted(
                        () -> assertThat(site.latest("building").toString()).contains("flat-2 no longer has net"));
    }

    @Test
    void aPastRangeIsWorkedOutAgainAsAJobWithThePointsThatReadIt() {
        both(0, 1, 10);
        both(60, 2, 20);
        both(120, 3, 30);
        site.awaitDrained();
        eventually().until(() -> site.history("flat-2", "power").size() == 3);
        Instant saved = Instant.now();
        building("power", "max('flat-*', 'power')", "half", "point('power') / 2")
                .ok();
        eventually().until(() -> site.latest("building").size() == 2);

        String path = "/values/recalculations/"
                + site.api()
                        .post(
                                "/values/recalculations",
                                Map.of(
                                        "device",
                                        "building",
                                        "point",
                                        "power",
                                        "from",
                                        at(0).toString(),
                                        "to",
                                        saved.toString()))
                        .expect(202)
                        .json()
                        .get("id")
                        .asString();

        eventually()
                .until(() ->
                        site.api().get(path).json().get("status").asString().equals("completed"));
        awaitResults("building", "power", "0: 10", "60: 20", "120: 30");
        awaitResults("building", "half", "0: 5", "60: 10", "120: 15");
        assertThat(Installation.shared()
                        .servers()
                        .jdbc()
                        .sql("""
                        SELECT step_name FROM batch_step_execution JOIN batch_job_execution USING (job_execution_id)
                        JOIN recalculations r USING (job_instance_id) WHERE r.id = ?::uuid""")
                        .param(path.substring(path.lastIndexOf('/') + 1))
                        .query(String.class)
                        .list())
                .containsExactly("recalculate");
        Site.with().api().get(path).expect(404);
    }

    @Test
    void anExpressionIsCheckedWhenItIsSaved() {
        Site.with("foreign");
        building("total", "sum('flat-*', 'net')").ok();

        assertThat(list("flat-1", "net", "point('building', 'total') - 1")
                        .expect(400)
                        .detail())
                .contains("flat-1 / net → building / total → flat-1 / net");
        assertThat(building("a", "1 + point('foreign', 'p')").expect(400).detail())
                .contains("at character 5", "no device \"foreign\"");
        assertThat(building("a", "point('absent')").expect(400).detail()).contains("no point \"absent\"");
        assertThat(building("a", "point('a') +* 2").expect(400).detail()).contains("at character 13");
        assertThat(building("a", "").expect(400).detail()).contains("needs one");
    }

    @Test
    void oneTemplateServesItsDevicesAndThePreviewStoresNothing() {
        site.api().put("/device-templates/meter", Map.of("protocol", "push")).ok();
        site.api()
                .send(
                        "PUT",
                        "/device-templates/meter/points",
                        "text/csv",
                        "name,unit,expression\npower,W,\nkw,kW,\"point(\"\"power\"\") / 1000\"\n")
                .ok();
        Stream.of("flat-1", "flat-2")
                .forEach(name -> site.api()
                        .put("/devices/" + name, Map.of("protocol", "push", "template", "meter"))
                        .ok());

        site.push(List.of(
                Map.of("device", "flat-1", "point", "power", "value", 1500),
                body(Map.of("device", "flat-2", "point", "power", "value", 250), "quality", "uncertain")));

        eventually()
                .untilAsserted(() -> assertThat(site.history("flat-2", "kw"))
                        .singleElement()
                        .asString()
                        .contains("0.25", "flat-2 / power is uncertain"));
        eventually().until(() -> site.history("flat-1", "kw").size() == 1);
        JsonNode preview = site.customer()
                .withScopes("read")
                .post("/values/expressions/preview", Map.of("device", "flat-1", "expression", "avg('*', 'kw')"))
                .ok()
                .json();
        assertThat(preview.at("/now/value").asDouble()).isEqualTo(0.875);
        assertThat(preview.get("inputs")).hasSize(2);
        assertThat(preview.get("lastDay")).hasSize(1);
    }
}
