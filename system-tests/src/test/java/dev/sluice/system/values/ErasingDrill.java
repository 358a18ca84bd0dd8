package dev.sluice.system.values;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.HttpTarget.Answer;
import dev.sluice.testing.Installation;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** After erasing, a table or a Redis key may hold only what it held before the tenant came, or what isn't any tenant's. */
class ErasingDrill {
    private static final Set<String> NOBODYS = Set.of(
            "audit_log", "config_changes", "config_versions", "leases", "nodes", "bulk_actions", "scaling_decisions");

    @AutoClose
    private final Installation sluice = Installation.start();

    @AutoClose
    private final HttpTarget target =
            new HttpTarget(call -> Answer.of(call.body().contains("later") ? 500 : 200));

    @Test
    void aGroupAndThenItsWholeTenantAreErasedThroughACrashAndAnotherTenantKeepsAll() {
        sluice.admin()
                .put(
                        "/admin/actions/send",
                        Map.of(
                                "type",
                                "http",
                                "url",
                                target.url(),
                                "tenants",
                                List.of("*"),
                                "retry",
                                Map.of("firstDelay", "1h")))
                .ok();
        sluice.admin()
                .put("/admin/resources/send", Map.of("perTenant", Map.of()))
                .ok();
        Site other = Site.on(sluice.admin(), "meter");
        other.push(Site.numbered("meter", "p", 0, 5));
        other.awaitHistory("meter", "p", Site.range(0, 5));
        Site.eventually().until(() -> rows().containsKey("point_values") && !rows().containsKey("ingest_journal"));
        Map<String, Long> before = rows();

        Site site = Site.on(sluice.admin(), "meter");
        String name = site.customer().name();
        String id = sluice.servers()
                .jdbc()
                .sql("SELECT id::text FROM tenants WHERE name = ?")
                .param(name)
                .query(String.class)
                .single();
        sluice.admin()
                .put("/admin/tenants/" + name, Map.of("webhookUrl", target.url()))
                .ok();
        String ended = submit(site, "first");
        String open = submit(site, "later");
        site.api().get(ended + "?wait=60s").ok();
        site.api().delete(open).expect(409);
        site.api().delete(ended).expect(204);
        site.api().delete(ended).expect(404);
        assertThat(site.api().get("/webhook-deliveries").items()).isEmpty();
        Site.eventually().until(() -> rows().get("task_chunks") == 1);

        site.subscribe("all", "both");
        ConsumerGroup readers = site.group("all", "readers");
        site.rule("high", "above", "threshold", 1);
        site.api()
                .put(
                        "/schedules/night",
                        Map.of(
                                "action",
                                "send",
                                "cron",
                                "0 0 29 2 *",
                                "timeZone",
                                "UTC",
                                "items",
                                List.of(Map.of("who", "secret-name"))))
                .ok();
        site.push(Site.numbered("meter", "p", 0, 50));
        readers.send("nack", List.of(readers.take("c")));
        Site.eventually().until(() -> !site.alarms().isEmpty());
        assertThat(keysOf(id)).isNotEmpty();
        sluice.admin().delete("/admin/tenants/" + name).expect(409);
        sluice.admin().delete("/admin/tenants/" + name + "?erase=true").expect(204);
        site.api().get("/task-groups").expect(401);
        sluice.node().kill();
        sluice.node().start();

        Site.eventually().untilAsserted(() -> assertThat(rows()).isEqualTo(before));
        assertThat(keysOf(id)).isEmpty();
        assertThat(stored("SELECT point_id FROM history_blocks")).isSubsetOf(stored("SELECT id FROM points"));
        assertThat(
                        stored(
                                "SELECT sum(count) FROM (SELECT count FROM history_blocks UNION ALL SELECT count FROM history_staged) held"))
                .containsExactly("5");
        List<String> latest = sluice.servers()
                .onRedis(redis -> redis.keys("*/latest").stream()
                        .flatMap(key -> redis.hkeys(key).stream())
                        .filter(field -> field.matches("\\d+"))
                        .toList());
        assertThat(latest).isEqualTo(stored("SELECT id FROM points"));
        assertThat(sluice.admin().all("/admin/audit?tenant=" + name).toString())
                .contains("\"erase\"")
                .doesNotContain("secret-name", "threshold");
        other.awaitHistory("meter", "p", Site.range(0, 5));
    }

    private static String submit(Site site, String who) {
        return "/task-groups/"
                + site.api()
                        .post("/task-groups?action=send", List.of(Map.of("who", who)))
                        .ok()
                        .json()
                        .get("id")
                        .asString();
    }

    /** History moves between its two tables, so it is counted apart. */
    private Map<String, Long> rows() {
        Map<String, Long> rows = new TreeMap<>();
        stored(
                        "SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename !~ '^history_(blocks|staged)'")
                .stream()
                .filter(table -> !NOBODYS.contains(table))
                .forEach(table -> rows.put(
                        table,
                        Long.valueOf(stored("SELECT count(*) FROM " + table).get(0))));
        rows.values().removeIf(count -> count == 0);
        return rows;
    }

    private List<String> stored(String query) {
        return sluice.servers().jdbc().sql(query).query(String.class).list();
    }

    private List<String> keysOf(String tenant) {
        return sluice.servers().onRedis(redis -> redis.keys("*")).stream()
                .filter(key -> key.contains("/" + tenant) || key.contains("/subscriptions/"))
                .toList();
    }
}
