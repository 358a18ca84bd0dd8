package dev.sluice.system.values;

import static dev.sluice.system.values.Site.eventually;
import static dev.sluice.system.values.Site.numbered;
import static dev.sluice.system.values.Site.numbers;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Api;
import dev.sluice.testing.Installation;
import dev.sluice.testing.Response;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class QuotasIT {
    private final Site site = Site.with("meter");
    private final Api admin = Installation.shared().admin();
    private final String route = "/admin/tenants/" + site.customer().name() + "/quotas";

    @Test
    void anAdminSetsQuotasAndATenantSeesOnlyItsOwnUsage() {
        long byDefault = usage("points").required("limit").longValue();
        set("points", 7);
        site.push(named(0, 3));

        JsonNode set = admin.get(route).ok().json();
        assertThat(admin.put(route, set).ok().json()).isEqualTo(set);
        assertThat(usage("points").toString()).isEqualTo("{\"used\":3,\"limit\":7}");
        assertThat(site.api().all("/usage")).hasSize(1);
        String labels = "{quota=\"points\",tenant=\"" + site.customer().name() + "\"} ";
        eventually()
                .untilAsserted(
                        () -> assertThat(admin.get("/actuator/prometheus").body())
                                .contains("sluice_tenant_usage" + labels + 3, "sluice_tenant_quota" + labels + 7));

        site.api().put(route, Map.of("points", 99)).expect(403);
        admin.put(route, Map.of("points", -1)).expect(400);
        admin.put(route, Map.of()).ok();
        assertThat(usage("points").required("limit").longValue()).isEqualTo(byDefault);
    }

    @Test
    void pointsPastTheQuotaAreRefusedWholeAndATenantThatIsOverItKeepsWhatItHas() {
        set("points", 5);
        site.push(named(0, 4));
        assertThat(site.api().post("/values", named(3, 6)).expect(429).body()).contains("quota-exceeded", "5 points");
        putList("p0", "p1", "p2", "p3", "a", "b").expect(429);
        assertThat(site.api().all("/devices/meter/points")).hasSize(4);

        set("points", 1);
        site.push("meter", "p3", 9, 9);
        site.awaitHistory("meter", "p3", List.of(3L, 9L));
        putList("p0", "p1").ok();
        putList("p0", "p1", "p2").ok();

        site.api().delete("/devices/meter").expect(204);
        assertThat(usage("points").required("used").longValue()).isZero();
    }

    @Test
    void pushesSideBySideCannotPassThePointQuotaTogether() {
        set("points", 10);
        List<CompletableFuture<Integer>> pushes = IntStream.range(0, 8)
                .mapToObj(n -> CompletableFuture.supplyAsync(
                        () -> site.api()
                                .post("/values", named(4 * n, 4 * n + 4))
                                .status(),
                        task -> new Thread(task).start()))
                .toList();

        assertThat(pushes.stream().map(CompletableFuture::join))
                .containsExactlyInAnyOrder(202, 202, 429, 429, 429, 429, 429, 429);
    }

    @Test
    void valuesPastTheRateAreRefusedUntilItIsRaisedAndCountForEachDurableSubscription() {
        set("valuesPerSecond", 1);
        List.of("a", "b", "c").forEach(name -> site.subscribe(name, "durable"));
        site.push(numbered("meter", "p", 0, 100));

        Response refused =
                site.api().post("/values", numbered("meter", "p", 100, 101)).expect(429);
        assertThat(refused.body()).contains("1 values a second");
        assertThat(refused.headers().firstValueAsLong("Retry-After").orElseThrow())
                .isBetween(200L, 300L);
        eventually().until(() -> usage("valuesPerSecond").required("used").longValue() == 300 / 5);

        set("valuesPerSecond", 1000);
        site.push(numbered("meter", "p", 101, 102));
        site.awaitDrained();
        assertThat(numbers(site.history("meter", "p"))).hasSize(101).doesNotContain(100L);
    }

    @Test
    void smallPushesUseUpTheBurstAndNoMore() {
        set("valuesPerSecond", 100);
        long started = System.nanoTime();
        int accepted = 0;
        while (accepted < 20_000
                && site.api()
                                .post("/values", numbered("meter", "p", accepted, accepted + 20))
                                .status()
                        == 202) {
            accepted += 20;
        }

        int earned = (int) ((System.nanoTime() - started) * 100 / 1_000_000_000);
        assertThat(accepted).isBetween(500, 500 + earned + 20);
    }

    @Test
    void anUploadPastTheQuotaIsRefusedWhileSmallRequestsGoOn() {
        set("openUploads", 1);
        try (var open = new OpenRequest(site.api(), "POST", "/values", 1_000_000, " ")) {
            eventually().until(() -> usage("openUploads").required("used").longValue() == 1);

            assertThat(site.api()
                            .post("/values", numbered("meter", "p", 0, 50_000))
                            .expect(429)
                            .body())
                    .contains("1 open uploads");
            site.push("meter", "p", 1, 1);
            assertThat(open.isAnswered()).isFalse();
        }
        eventually().until(() -> usage("openUploads").required("used").longValue() == 0);
    }

    @Test
    void pendingItemsFollowTheTenantsOwnQuota() {
        String action = site.customer().name();
        admin.put(
                        "/admin/actions/" + action,
                        Map.of("type", "http", "url", "http://127.0.0.1:1/", "tenants", List.of(action)))
                .ok();
        String submit = "/task-groups?startAt=2099-01-01T00:00:00Z&action=" + action;
        set("pendingItems", 3);

        String id = site.api()
                .post(submit, "[{}, {}]")
                .expect(202)
                .json()
                .required("id")
                .asString();
        assertThat(site.api().post(submit, "[{}, {}]").expect(429).body()).contains("3 pending items");
        assertThat(usage("pendingItems").required("used").longValue()).isEqualTo(2);
        site.api().post("/task-groups/" + id + "/cancel").ok();
    }

    @Test
    void aStreamPastTheQuotaOfRedisMovesToTheArchiveAndLosesNothing() {
        site.subscribe("all", "durable", "retention", "1s");
        ConsumerGroup away = site.group("all", "away");
        for (int from = 0; from < 2000; from += 100) {
            site.push(IntStream.range(from, from + 100)
                    .mapToObj(n -> Site.value("meter", "text", "x".repeat(1000), n))
                    .toList());
        }
        eventually().until(() -> usage("redisBytes").required("used").longValue() > 2_000_000);

        set("redisBytes", 500_000);

        eventually().until(() -> usage("redisBytes").required("used").longValue() < 500_000);
        assertThat(away.consume(2000))
                .map(value -> value.required("at").asString())
                .hasSize(2000)
                .doesNotHaveDuplicates();
        assertThat(away.figure("dropped")).isZero();
    }

    @Test
    void newPointsThatWouldTakeRulesPastTheirLimitAreRefusedRatherThanLeftUnchecked() {
        IntStream.range(0, 21).forEach(n -> site.rule("r" + n, "above", "threshold", 1e9));

        assertThat(site.api().post("/values", named(0, 10_000)).expect(409).body())
                .contains("watch at most 200000");
        assertThat(usage("points").required("used").longValue()).isZero();
    }

    private Response putList(String... names) {
        return site.api().send("PUT", "/devices/meter/points", "text/csv", "name\n" + String.join("\n", names));
    }

    private void set(String quota, long most) {
        admin.put(route, Map.of(quota, most)).ok();
    }

    private JsonNode usage(String quota) {
        return site.api().get("/usage").items().get(0).required(quota);
    }

    private static List<Map<String, Object>> named(int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(n -> Site.value("meter", "p" + n, n, n))
                .toList();
    }
}
