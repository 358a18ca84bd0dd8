package dev.sluice.system.values;

import static dev.sluice.system.values.Site.body;
import static dev.sluice.system.values.Site.eventually;
import static dev.sluice.system.values.Site.points;
import static dev.sluice.system.values.Site.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.local.Ports;
import dev.sluice.system.Project;
import dev.sluice.testing.Api;
import dev.sluice.testing.Events;
import dev.sluice.testing.Installation;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

class BuildingsIT {

    private static final Map<String, String> NORTH = Map.of("building", "north");

    private final Site site = Site.with();
    private final Api api = site.api();

    private void add(String device, String building) {
        api.put("/devices/" + device, Map.of("protocol", "push", "labels", Map.of("building", building)))
                .ok();
    }

    private List<String> all(String path, String field) {
        return api.all(path).stream().map(item -> item.get(field).asString()).toList();
    }

    @Test
    void aNewLabelTakesEffectInSubscriptionsRulesAndLists() {
        add("a", "north");
        add("b", "south");
        List<Map<String, ?>> north = List.of(Map.of("labels", NORTH));
        site.subscribe("north", "both", "points", north);
        site.rule("hot", "above", "threshold", 0, "points", north);
        ConsumerGroup group = site.group("north", "g");
        site.push(List.of(value("a", "p", 1, 0), value("b", "p", 2, 0)));
        site.awaitDrained();
        assertThat(all("/alarms", "device")).containsExactly("a");

        add("b", "north");
        add("a", "south");
        api.put("/devices/b", Map.of("protocol", "push")).ok();
        site.push(List.of(value("a", "p", 3, 1), value("b", "p", 4, 1)));
        site.awaitDrained();

        assertThat(Site.numbers(api.post(group.path() + "/pull", Map.of("consumer", "c"))
                        .ok()
                        .json()
                        .findParents("value")))
                .containsExactlyInAnyOrder(1L, 4L);
        assertThat(all("/alarms?state=active", "device")).containsExactly("b");
        assertThat(all("/alarms?label=building:south", "device")).containsExactly("a");
        assertThat(all("/devices?label=building:north", "name")).containsExactly("b");
        assertThat(all("/devices?q=sout", "name")).containsExactly("a");
        assertThat(all("/values/latest?label=building:north", "device")).containsExactly("b");
        assertThat(all("/values/latest?points=*/p", "device")).containsExactly("a", "b");
        try (Events live = api.events("/subscriptions/north/live")) {
            site.push(List.of(value("a", "p", 5, 2), value("b", "p", 6, 2)));
            live.awaitEvent(event -> Site.numbers(event.values()).contains(6L));
            assertThat(live.received().toString()).doesNotContain("\"a\"");
        }
    }

    @Test
    void aRenamedDeviceKeepsItsHistoryAndWhatNamesItFollows() {
        add("flat-1", "north");
        api.put("/devices/building", Map.of("protocol", "calculated")).ok();
        api.put(
                        "/devices/building/points",
                        List.of(
                                Map.of("name", "one", "expression", "point('flat-1', 'p')"),
                                Map.of("name", "all", "expression", "sum('flat-*', 'p')")))
                .ok();
        site.rule("hot", "above", "threshold", 0, "points", points("flat-1", "p"));
        api.put("/boards/b", Map.of("tiles", List.of(Map.of("type", "value", "points", points("flat-1", "p")))))
                .ok();
        site.push("flat-1", "p", 1, 0);
        site.awaitHistory("building", "one", List.of(1L));

        assertThat(api.post("/devices/flat-1/rename", Map.of("name", "shop"))
                        .expect(409)
                        .detail())
                .contains("would leave the device out");
        api.post("/devices/flat-1/rename", Map.of("name", "building")).expect(409);
        api.post("/devices/flat-1/rename", Map.of("name", "flat-9")).ok();
        site.push("flat-9", "p", 2, 1);

        site.awaitHistory("flat-9", "p", List.of(1L, 2L));
        site.awaitHistory("building", "one", List.of(1L, 2L));
        assertThat(site.alarms()).singleElement().asString().contains("\"flat-9\"", "\"active\"");
        assertThat(List.of("/alarm-rules/hot", "/boards/b", "/devices/building/points"))
                .allSatisfy(path ->
                        assertThat(api.get(path).body()).contains("flat-9").doesNotContain("flat-1"));
    }

    @Test
    void eachMeterOfATemplateHasItsOwnRatio() {
        Api admin = site.customer().admin();
        admin.put("/device-templates/meter", Map.of("protocol", "modbus-tcp")).ok();
        admin.send(
                        "PUT",
                        "/device-templates/meter/points?addressing=wire",
                        "text/csv",
                        "name,table,address,type,scale,expression\npower,holding,0,int16,0.1 * ${ct},\nraw,,,,,point('power') / ${ct}\n")
                .ok();
        String table =
                "name,host,enabled,Label:building,parameter:ct\na,127.0.0.1,false,north,40\nb,127.0.0.1,false,south,";

        assertThat(admin.send("POST", "/device-imports?template=meter", "text/csv", table)
                        .expect(400)
                        .detail())
                .contains("parameter:ct", "is missing on \"b\"");
        admin.send("POST", "/device-imports?template=meter", "text/csv", table + "2.5")
                .ok();

        assertThat(api.get("/devices/a/points").body()).contains("\"scale\":4,", "point('power') / (40)");
        assertThat(api.get("/devices/b/points").body()).contains("\"scale\":0.25");
        assertThat(api.get("/device-templates/meter/points").body()).contains("0.1 * ${ct}", "point('power') / ${ct}");
        ObjectNode device = (ObjectNode) api.get("/devices/a").json();
        device.putObject("labels").put("building", "west");
        assertThat(api.put("/devices/a", device).ok().body())
                .contains("\"labels\":{\"building\":\"west\"}", "\"parameters\":{\"ct\":40}");
        api.put("/devices/a", device.put("port", 503)).expect(403);
    }

    @Test
    void aFormulaStaysRightThroughAMeterChangeAndDuringSplitsTheDay() {
        Stream.of("main", "flat-1", "flat-2").forEach(name -> add(name, "north"));
        site.push(IntStream.rangeClosed(0, 24)
                .boxed()
                .flatMap(hour -> Stream.of(
                        value("main", "e", hour <= 10 ? 5000 + 10 * hour : 10 * hour - 105, 3600L * hour),
                        value("flat-1", "e", 3 * hour, 3600L * hour),
                        value("flat-2", "e", 4 * hour, 3600L * hour)))
                .toList());
        eventually().until(() -> site.history("main", "e").size() == 25);
        site.awaitDrained();
        api.post(
                        "/values/corrections",
                        Map.of(
                                "device",
                                "main",
                                "point",
                                "e",
                                "kind",
                                "meter-change",
                                "at",
                                Site.at(37_800).toString(),
                                "oldFinal",
                                5105,
                                "newInitial",
                                0,
                                "reason",
                                "new meter"))
                .ok();
        Map<String, Object> query = Map.of(
                "from",
                Site.at(0).toString(),
                "to",
                Site.at(86_400).toString(),
                "aggregates",
                List.of("increase"),
                "formulas",
                Map.of("rest", "point('main', 'e') - sum('flat-*', 'e')"));
        Function<Map<String, Object>, JsonNode> item =
                request -> api.post("/values/query", request).ok().json().at("/items/0");

        assertThat(item.apply(query).toString()).contains("\"point\":\"rest\"", "\"increase\":72", "break");
        assertThat(item.apply(body(query, "during", "08:00-18:00"))
                        .get("increase")
                        .asDouble())
                .isEqualTo(30);
        assertThat(item.apply(body(query, "during", "18:00-08:00"))
                        .get("increase")
                        .asDouble())
                .isEqualTo(42);
        add("flat-3", "south");
        assertThat(item.apply(query).toString()).contains("\"increase\":null", "doubtful", "lat-3 has no points yet");
        assertThat(item.apply(body(query, "labels", NORTH)).get("increase").asDouble())
                .isEqualTo(72);
    }

    @Test
    void peakUseOfAMeterThatIsReadDailyIsFlagged() {
        add("gas", "north");
        api.put("/devices/gas/points", List.of(Map.of("name", "e", "counter", "lifetime")))
                .ok();
        site.push(LongStream.range(-1, 3)
                .mapToObj(day -> Site.value("gas", "e", 100 + 24 * day, 86_400 * day - 60_000))
                .toList());
        Map<String, Object> query = Map.of(
                "from",
                Site.at(0).toString(),
                "to",
                Site.at(86_400).toString(),
                "points",
                points("gas", "e"),
                "aggregates",
                List.of("increase"),
                "during",
                "08:00-18:00");

        eventually()
                .untilAsserted(() ->
                        assertThat(api.post("/values/query", query).ok().body()).contains("\"increase\":10", "gap"));
    }

    @Test
    void aReportWaitsForABacklogIsSentOnceAndNamesWhatIsIncomplete() {
        JdbcClient jdbc = Installation.shared().servers().jdbc();
        String place = site.customer().name();
        site.customer()
                .admin()
                .put("/devices/far", Map.of("protocol", "modbus-tcp", "host", "127.0.0.1", "site", place))
                .ok();
        api.send(
                        "PUT",
                        "/devices/far/points?addressing=wire",
                        "text/csv",
                        "name,table,address,type\ne,holding,0,int16\n")
                .ok();
        jdbc.sql("INSERT INTO edges VALUES (?, gen_random_uuid(), 'host', '1', 500, 0, 0, now())")
                .param(place)
                .update();
        Runnable makeDue = () -> jdbc.sql(
                        "UPDATE reports SET next_at = date_trunc('minute', now()), look_at = now() WHERE name = ?")
                .param(place)
                .update();
        try (Pager pager = Pager.of(site)) {
            String path = "/reports/" + place;
            Map<String, Object> report = Map.of(
                    "query",
                    Map.of("points", points("*", "e"), "aggregates", List.of("increase")),
                    "period",
                    "previous-month",
                    "cron",
                    "0 0 29 2 *",
                    "timeZone",
                    "UTC",
                    "action",
                    pager.action(),
                    "item",
                    Map.of("to", "owner"));
            api.put(path, report).ok();
            makeDue.run();
            eventually().until(() -> api.get(path).body().contains("It waits for the backlog of the site " + place));
            assertThat(pager.messages("owner")).isEmpty();
            JsonNode dueAt = api.get(path).json().get("nextAt");
            api.put(path, body(report, "cron", "30 12 29 2 *")).ok();
            assertThat(api.get(path).json().get("nextAt"))
                    .as("still due after an edit")
                    .isEqualTo(dueAt);

            jdbc.sql("UPDATE edges SET backlog = 3, drained_at = now() WHERE site = ?")
                    .param(place)
                    .update();
            makeDue.run();
            JsonNode message = pager.await("owner", 1);
            // The month ends later there, and has been sent all the same.
            api.put(path, body(report, "cron", "0 12 29 2 *", "timeZone", "America/New_York"))
                    .ok();
            makeDue.run();
            eventually()
                    .until(() -> api.get(path).json().get("nextAt").asString().contains("-02-29"));

            assertThat(message.get("text").asString()).contains("with figures in doubt", "far/e: ", "incomplete");
            assertThat(message.at("/attachment/base64").binaryValue()).startsWith('P', 'K');
            assertThat(api.get(path).json().get("runs")).hasSize(1);
        } finally {
            site.customer().admin().delete("/devices/far");
            jdbc.sql("DELETE FROM edges WHERE site = ?").param(place).update();
        }
    }

    @Test
    void prometheusScrapesLatestValuesWithTheirLabels(@TempDir Path folder) throws IOException {
        Path prometheus = Project.program("prometheus");
        add("a", "north");
        api.put("/devices/a/points", List.of(Map.of("name", "say \"\\\"", "unit", "°C")))
                .ok();
        site.push(List.of(
                value("a", "say \"\\\"", 21.5, 0),
                value("a", "text", "on", 0),
                body(value("a", "broken", 1, 0), "quality", "bad")));
        String key = site.customer()
                .admin()
                .post("/admin/tenants/" + site.customer().name() + "/keys", Map.of("labels", NORTH))
                .ok()
                .json()
                .get("key")
                .asString();
        Files.writeString(folder.resolve("prometheus.yml"), """
  scrape_configs:
    - job_name: values
      scrape_interval: 1s
      metrics_path: /api/v1/values/metrics
      params: {points: ['*/*']}
      authorization: {credentials: %s}
      static_configs: [{targets: ['127.0.0.1:%d']}]
  """.formatted(
                        key, api.address().getPort()));
        int port = Ports.free();
        Process server = new ProcessBuilder(
                        prometheus.toString(),
                        "--config.file=prometheus.yml",
                        "--storage.tsdb.path=data",
                        "--web.listen-address=127.0.0.1:" + port)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("log").toFile())
                .start();
        try {
            var client = HttpClient.newHttpClient();
            HttpRequest query = HttpRequest.newBuilder(
                            URI.create("http://127.0.0.1:" + port + "/api/v1/query?query=sluice_value"))
                    .build();
            eventually()
                    .ignoreExceptions()
                    .untilAsserted(() -> assertThat(JsonMapper.shared()
                                    .readTree(client.send(query, HttpResponse.BodyHandlers.ofString())
                                            .body())
                                    .at("/data/result"))
                            .singleElement()
                            .asString()
                            .contains("\"building\":\"north\"", "\"unit\":\"°C\"", "\"21.5\""));
        } finally {
            server.destroyForcibly().onExit().join();
        }
    }
}
