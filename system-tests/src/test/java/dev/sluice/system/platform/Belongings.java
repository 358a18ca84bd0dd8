package dev.sluice.system.platform;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.testing.Api;
import dev.sluice.testing.Customer;
import dev.sluice.testing.HttpTarget;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One of every kind of resource, for the tests that walk all routes. */
final class Belongings {
    static final String SECRET = "private";
    private static final List<Map<String, String>> EVERY_POINT = List.of(Map.of("device", "*", "point", "*"));

    private Belongings() {}

    /** Makes them, and returns a name for each collection in a path and for each required parameter. */
    static Map<String, String> of(Customer owner, HttpTarget target) {
        Api api = owner.api();
        String action = SECRET + "-" + owner.name();
        owner.admin()
                .put("/admin/tenants/" + owner.name(), Map.of("webhookUrl", target.url()))
                .ok();
        owner.admin()
                .put(
                        "/admin/actions/" + action,
                        Map.of("type", "http", "url", target.url(), "tenants", List.of(owner.name())))
                .ok();
        api.put(
                        "/schedules/" + SECRET,
                        Map.of("action", action, "cron", "0 0 29 2 *", "timeZone", "UTC", "items", List.of(Map.of())))
                .ok();
        api.put("/devices/" + SECRET, Map.of("protocol", "push")).ok();
        api.put("/device-templates/" + SECRET, Map.of("protocol", "push")).ok();
        api.put("/subscriptions/" + SECRET, Map.of("points", EVERY_POINT, "deliveryReliability", "both"))
                .ok();
        api.put("/subscriptions/" + SECRET + "/groups/" + SECRET, Map.of("startFrom", "earliest"))
                .ok();
        api.put("/alarm-rules/" + SECRET, Map.of("points", EVERY_POINT, "condition", "above", "threshold", 0))
                .ok();
        api.post("/values", List.of(Map.of("device", SECRET, "point", SECRET, "value", 1)))
                .ok();
        String group = api.post("/task-groups?action=" + action, List.of(Map.of("note", SECRET)))
                .ok()
                .json()
                .get("id")
                .asString();
        await().atMost(Duration.ofMinutes(1)).untilAsserted(() -> {
            assertThat(api.get("/webhook-deliveries?status=delivered").items()).hasSize(2);
            assertThat(api.get("/values/history?device=" + SECRET + "&point=" + SECRET)
                            .items())
                    .hasSize(1);
            assertThat(api.get("/values/latest?device=" + SECRET).items()).hasSize(1);
            assertThat(api.get("/consumer-groups").items().get(0).get("backlog").asInt())
                    .isEqualTo(1);
            assertThat(api.get("/task-groups/" + group + "/executions")
                            .items()
                            .get(0)
                            .get("status")
                            .asString())
                    .isEqualToIgnoringCase("completed");
        });
        Map<String, String> names = new HashMap<>(Map.of(
                "action",
                action,
                "task-groups",
                group,
                "alarms",
                api.get("/alarms").items().get(0).get("id").asString(),
                "webhook-deliveries",
                api.get("/webhook-deliveries").items().get(0).get("id").asString()));
        names.putAll(Map.of(
                "actions",
                action,
                "items",
                "0",
                "schedules",
                SECRET,
                "protocol",
                "push",
                "from",
                "2020-01-01T00:00:00Z",
                "to",
                "2020-01-02T00:00:00Z"));
        Map<String, String> correction = Map.of(
                "device", SECRET, "point", SECRET, "from", names.get("from"), "to", names.get("to"), "reason", SECRET);
        names.put(
                "corrections",
                api.post("/values/corrections", correction)
                        .ok()
                        .json()
                        .get("id")
                        .asString());
        api.put(
                        "/boards/" + SECRET,
                        Map.of(
                                "tiles",
                                List.of(
                                        Map.of("type", "table", "points", EVERY_POINT),
                                        Map.of("type", "alarms"),
                                        Map.of(
                                                "type",
                                                "trend",
                                                "title",
                                                SECRET,
                                                "points",
                                                List.of(Map.of("device", SECRET, "point", SECRET))))))
                .ok();
        names.put(
                "links",
                api.post("/boards/" + SECRET + "/links").ok().json().get("id").asString());
        api.put(
                        "/reports/" + SECRET,
                        Map.of(
                                "query",
                                Map.of("points", EVERY_POINT, "aggregates", List.of("max")),
                                "period",
                                "previous-day",
                                "cron",
                                "0 0 29 2 *",
                                "timeZone",
                                "UTC",
                                "action",
                                action))
                .ok();
        api.put("/devices/" + SECRET + "-total", Map.of("protocol", "calculated"))
                .ok();
        api.put(
                        "/devices/" + SECRET + "-total/points",
                        List.of(Map.of("name", "total", "expression", "point('" + SECRET + "', 'absent')")))
                .ok();
        names.put(
                "recalculations",
                api.post(
                                "/values/recalculations",
                                Map.of(
                                        "device",
                                        "*",
                                        "point",
                                        "*",
                                        "from",
                                        Instant.now().minusSeconds(60).toString(),
                                        "to",
                                        Instant.now().toString()))
                        .ok()
                        .json()
                        .get("id")
                        .asString());
        await().atMost(Duration.ofMinutes(1))
                .until(() -> api.get("/values/recalculations").body().contains("completed"));
        List.of(
                        "boards",
                        "reports",
                        "devices",
                        "device-templates",
                        "device",
                        "point",
                        "subscriptions",
                        "groups",
                        "alarm-rules")
                .forEach(kind -> names.put(kind, SECRET));
        return names;
    }
}
