package dev.sluice.system.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.system.CountingMeter;
import dev.sluice.testing.Api;
import dev.sluice.testing.Customer;
import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.HttpTarget.Answer;
import dev.sluice.testing.ModbusPeer;
import dev.sluice.testing.Servers;
import dev.sluice.testing.SluiceNode;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Makes a release's fixture, when asked for by name. docs/contributing.md has the command. */
class FixtureMaker {

    @AutoClose
    private final Servers servers = Servers.start();

    @AutoClose
    private final HttpTarget target =
            new HttpTarget(call -> Answer.of(call.body().contains("wrong") ? 404 : 200));

    @AutoClose
    private final SluiceNode node = SluiceNode.serving(servers);

    private final Map<String, JsonNode> replies = new TreeMap<>();

    @Test
    void make() throws IOException {
        Fixture fixture = new Fixture(Fixture.ALL.resolve(System.getProperty("release")));
        assertThat(fixture.folder()).doesNotExist();
        Customer customer = Customer.create(node.start().admin());
        Api api = customer.api();
        String paused = storeGroups(customer);
        storeValues(api);
        storeWrites(customer);
        storeBuilding(customer);
        try (CountingMeter meter = new CountingMeter()) {
            meter.register(customer, "meter");
            until(() -> meter.reads() > 0);
            List.of(
                            "/task-groups",
                            "/subscriptions",
                            "/alarms",
                            "/schedules",
                            "/devices/meter/points",
                            "/values/latest?device=gateway&point=level",
                            "/values/history?device=gateway&point=level",
                            Fixture.GROUP + "/dead-letters")
                    .forEach(path -> replies.put(path, api.get(path).ok().json()));

            // With no pipeline a value stays in the ingest stream, and with no Redis in the spool.
            node.terminate();
            node.roles("api,poller").start();
            push(api, "unprocessed", 7, Instant.now());
            replies.put("/alarm-rules", api.get("/alarm-rules").ok().json());
            fixture.saveRedis(servers);
            servers.redis().stop();
            int spooled = meter.reads() + 2;
            until(() -> meter.reads() > spooled + 2);
            node.terminate();
            String key = api.headers().get("Authorization").replace("Bearer ", "");
            fixture.saveTheRest(
                    servers, node.dataDir(), new Fixture.Facts(customer.name(), key, paused, spooled, replies));
        }
    }

    private String storeGroups(Customer customer) {
        Api api = customer.api();
        customer.admin()
                .put(
                        "/admin/actions/send",
                        Map.of("type", "http", "url", target.url(), "secret", "fixture", "tenants", List.of("*")))
                .ok();
        String done = submit(api, "[{\"to\":\"Zoë\"},{\"to\":\"wrong\"}]");
        api.get(done + "?wait=1m").ok();
        customer.admin().put("/admin/resources/send", Map.of("paused", true)).ok();
        String paused = submit(api, "[{\"n\":1},{\"n\":2},{\"n\":3}]");
        until(() -> api.get(paused).body().contains("resource-paused"));
        api.post(paused + "/pause").ok();
        until(() -> api.get(paused + "/executions").body().contains("STOPPED"));
        List.of(done + "/failures", done + "/executions")
                .forEach(path -> replies.put(path, api.get(path).ok().json()));
        return paused;
    }

    /** Leaves settled and staged history, an active alarm, a dead letter, a pending delivery and a backlog. */
    private void storeValues(Api api) {
        List<Map<String, String>> points = List.of(Map.of("device", "gateway", "point", "*"));
        api.put("/devices/gateway", Map.of("protocol", "push")).ok();
        api.put("/subscriptions/all", Map.of("points", points, "deliveryReliability", "both"))
                .ok();
        api.put("/alarm-rules/high", Map.of("points", points, "condition", "above", "threshold", 100))
                .ok();
        api.put(Fixture.GROUP, Map.of("startFrom", "earliest", "ackTimeout", "100ms", "maxDeliveries", 1))
                .ok();
        Instant old = Instant.now().minus(Duration.ofDays(3));
        push(api, "level", 21.5, old);
        api.post(Fixture.GROUP + "/pull", Map.of("consumer", "c", "wait", "1m")).ok();
        until(() -> api.get(Fixture.GROUP).json().get("deadLetters").asInt() == 1);
        api.put(Fixture.GROUP, Map.of("startFrom", "earliest", "ackTimeout", "10s", "maxDeliveries", 100))
                .ok();
        push(api, "level", "off", old.plusSeconds(1));
        api.post(Fixture.GROUP + "/pull", Map.of("consumer", "c", "wait", "1m")).ok();
        until(() -> rows("history_blocks") > 0);
        push(api, "level", 9007199254740993L, Instant.now());
        until(() -> api.all("/values/history?device=gateway&point=level").size() == 3
                && !api.all("/alarms").isEmpty());
        assertThat(rows("history_staged")).isPositive();
    }

    /** Leaves a write with its point's mark, and a schedule. */
    private void storeWrites(Customer customer) throws IOException {
        Api api = customer.api();
        List<Map<String, Object>> items = List.of(Map.of("device", "room", "point", "setpoint", "value", 17));
        try (ModbusPeer peer = ModbusPeer.tcp().set(1, ModbusPeer.HOLDING, 0, 21)) {
            customer.admin().put("/devices/room", peer.device(1)).ok();
            String points = "name,table,address,type,writable\nsetpoint,holding,0,int16,true\n";
            api.send("PUT", "/devices/room/points?addressing=wire", "text/csv", points)
                    .ok();
            String id = api.post("/task-groups?action=point-write", items)
                    .ok()
                    .json()
                    .get("id")
                    .asString();
            assertThat(api.get("/task-groups/" + id + "?wait=1m")
                            .json()
                            .get("succeeded")
                            .asInt())
                    .isOne();
        }
        api.put(
                        "/schedules/setback",
                        Map.of(
                                "action",
                                "point-write",
                                "cron",
                                "0 22 * * *",
                                "timeZone",
                                "UTC",
                                "enabled",
                                false,
                                "items",
                                items))
                .ok();
    }

    /** Leaves labels, a calculated point, a board with a link, a report and a source. */
    private void storeBuilding(Customer customer) {
        Api api = customer.api();
        put(api, "/devices/totals", "{'protocol': 'calculated', 'labels': {'building': 'depot'}}");
        api.put(
                        "/devices/totals/points",
                        List.of(Map.of("name", "double", "expression", "sum(\"room\", \"setpoint\") * 2")))
                .ok();
        put(
                api,
                "/boards/depot",
                "{'label': 'building', 'tiles': [{'type': 'value', 'points': [{'device': 'totals', 'point': '*'}]}]}");
        api.post("/boards/depot/links", Map.of("labels", Map.of("building", "depot")))
                .ok();
        put(api, "/reports/monthly", """
        {'query': {'points': [{'device': 'totals', 'point': '*'}], 'aggregates': ['avg'], 'bucket': '1d'},
         'period': 'previous-month', 'cron': '0 6 1 * *', 'timeZone': 'UTC', 'action': 'send', 'item': {'to': 'owner@mail.example'}}""");
        // Or it would send itself during a later release's test.
        servers.jdbc()
                .sql("UPDATE reports SET next_at = '2100-01-01', look_at = '2100-01-01'")
                .update();
        put(customer.admin(), "/admin/sources/stale", """
        {'type': 'sql', 'tenants': ['*'], 'url': 'postgresql://127.0.0.1:9/shop', 'key': 'id', 'query': 'SELECT id FROM orders',
         'credentials': {'username': 'reader', 'password': 'fixture'}}""");
        List.of("/devices/totals/points", "/boards", "/boards/depot/links", "/sources")
                .forEach(path -> replies.put(path, api.get(path).ok().json()));

        replies.put(
                "/reports/monthly",
                ((ObjectNode) api.get("/reports/monthly").ok().json())
                        .retain("query", "period", "cron", "action", "item"));
    }

    private static void put(Api api, String path, String singleQuoted) {
        api.put(path, singleQuoted.replace('\'', '"')).ok();
    }

    private int rows(String table) {
        return servers.jdbc()
                .sql("SELECT count(*) FROM " + table)
                .query(Integer.class)
                .single();
    }

    private static String submit(Api api, String items) {
        return "/task-groups/"
                + api.post("/task-groups?action=send", items)
                        .expect(202)
                        .json()
                        .get("id")
                        .asString();
    }

    private static void push(Api api, String point, Object value, Instant at) {
        api.post("/values", List.of(Map.of("device", "gateway", "point", point, "value", value, "at", at.toString())))
                .expect(202);
    }

    private static void until(Callable<Boolean> condition) {
        await().atMost(Duration.ofMinutes(2)).until(condition);
    }
}
