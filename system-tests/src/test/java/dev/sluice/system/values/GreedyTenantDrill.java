package dev.sluice.system.values;

import static dev.sluice.system.values.Site.eventually;
import static dev.sluice.system.values.Site.numbers;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Api;
import dev.sluice.testing.Events;
import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.Response;
import dev.sluice.testing.Servers;
import dev.sluice.testing.SluiceNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** One tenant takes all that it may of a node with the smallest heap. After each attempt, another tenant is still served. */
class GreedyTenantDrill {
    private static final String NDJSON = "application/x-ndjson";
    private static final String LONG_TEXT = "x".repeat(1000);

    private static Servers servers;
    private static SluiceNode node;
    private static HttpTarget quick;

    private final Site greedy = Site.on(node.admin(), "d0", "d1", "d2", "d3", "d4");
    private final List<OpenRequest> open = new ArrayList<>();

    @BeforeAll
    static void start() {
        servers = Servers.start();
        quick = new HttpTarget();
        node = SluiceNode.serving(servers)
                .jvmOption("-Xmx256m")
                .jvmOption("-XX:+ExitOnOutOfMemoryError")
                .setting("server.tomcat.connection-timeout", "10s")
                .start();
        action("quick", quick);
    }

    @AfterAll
    static void stop() {
        node.close();
        quick.close();
        servers.close();
    }

    /** Several greedy tenants together could use up the node, which isn't the subject here. */
    @AfterEach
    void leave() {
        open.forEach(OpenRequest::close);
        eventually()
                .ignoreExceptions()
                .untilAsserted(() -> IntStream.range(0, 5)
                        .forEach(n -> assertThat(
                                        greedy.api().delete("/devices/d" + n).status())
                                .isIn(204, 404)));
        assertThat(node.output()).doesNotContain("OutOfMemoryError", "A request failed");
    }

    @Test
    void pointNamesEndAtTheQuota() {
        List<Integer> statuses = IntStream.range(0, 10)
                .mapToObj(n -> push(44_000, point -> line("d" + n % 5, n + "-point-" + point, "1"))
                        .status())
                .toList();

        assertThat(statuses).startsWith(202, 202).endsWith(429).containsOnly(202, 429);
        assertOthersAreServed();
    }

    @Test
    void longPointNamesEndAtTheMemoryBudgetWhateverTheQuota() {
        node.admin()
                .put("/admin/tenants/" + greedy.customer().name() + "/quotas", Map.of("points", 10_000_000))
                .ok();
        String name = "€".repeat(180);

        Response refusal = IntStream.range(0, 30)
                .mapToObj(n -> push(20_000, point -> line("d" + n % 5, name + n + "-" + point, "1")))
                .filter(reply -> reply.status() != 202)
                .findFirst()
                .orElseThrow();

        assertThat(refusal.expect(429).body()).contains("memory for devices, points");
        assertOthersAreServed();
    }

    @ParameterizedTest
    @ValueSource(longs = {1000, 10_000_000})
    void slowUploadsEndAtALimitOrADeadline(long length) {
        IntStream.range(0, 700)
                .forEach(n ->
                        open.add(new OpenRequest(greedy.api(), "POST", "/task-groups?action=quick", length, "{}\n")));

        eventually().until(() -> open.stream().filter(OpenRequest::isAnswered).count() > 400);
        assertOthersAreServed();
        assertThat(open).map(OpenRequest::status).contains(408, 429).containsOnly(408, 429);
        assertThat(greedy.api().all("/task-groups")).isEmpty();
    }

    @Test
    void anUploadThatTricklesIsEnded() {
        var upload = new OpenRequest(greedy.api(), "POST", "/task-groups?action=quick", 10_000_000, "{}\n");
        open.add(upload);

        eventually().until(() -> upload.isAnswered() || !upload.send("{}\n"));

        assertThat(upload.status()).isEqualTo(408);
    }

    @Test
    void ofTheLargestPushesSideBySideOneIsTakenAndItsHistoryCanBeReadByMany() {
        List<Response> replies =
                sideBySide(4, n -> push(29_000, second -> line("d" + n, "text", '"' + LONG_TEXT + '"', second)));

        assertThat(replies).map(Response::status).contains(202, 429).containsOnly(202, 429);
        assertOthersAreServed();

        greedy.awaitDrained();
        String history = "/values/history?point=text&device=d"
                + replies.stream().map(Response::status).toList().indexOf(202);
        assertThat(sideBySide(40, n -> greedy.api().get(history + "&limit=1000")))
                .map(Response::status)
                .contains(200)
                .isSubsetOf(200, 429);
        assertThat(greedy.api()
                        .withHeader("Accept", "text/csv")
                        .get(history)
                        .ok()
                        .body()
                        .lines())
                .hasSize(1 + 29_000);
    }

    @Test
    void manyRulesAndSubscriptionsOnManyDevicesCostNoMemoryForEachPair() {
        String list = IntStream.range(0, 4000)
                .mapToObj(n -> "m" + n + ",p")
                .collect(Collectors.joining("\n", "device,name\n", ""));
        greedy.api()
                .send("POST", "/point-imports?createAs=push", "text/csv", list)
                .ok();
        sideBySide(8, part -> {
            for (int n = part; n < 1000; n += 8) {
                greedy.subscribe("s" + n, "realtime", "points", Site.points("m" + n, "*"));
                greedy.rule("r" + n, "above", "threshold", 998, "points", Site.points("m" + n, "*"));
            }
            return part;
        });

        push(4000, n -> line("m" + n, "p", "" + n)).expect(202);

        assertOthersAreServed();
        greedy.awaitDrained();
        assertThat(greedy.alarms())
                .map(alarm -> alarm.required("device").asString())
                .containsExactly("m999");
    }

    @Test
    void manyLiveSubscriptionsShareOneCopyOfTheValuesAndTheirClientsEndAtTheBudget() {
        IntStream.range(0, 300).forEach(n -> greedy.subscribe("s" + n, "realtime"));
        try (Events live = greedy.api().events("/subscriptions/s0/live")) {
            push(10_000, n -> line("d0", "p" + n, "1")).expect(202);
            assertOthersAreServed();
            eventually()
                    .until(() ->
                            live.received().stream().mapToInt(JsonNode::size).sum() == 10_000);
        }

        IntStream.range(0, 300)
                .forEach(n -> open.add(new OpenRequest(greedy.api(), "GET", "/subscriptions/s" + n + "/live", 0, "")));
        assertThat(open).map(OpenRequest::status).contains(200, 429).containsOnly(200, 429);
        assertOthersAreServed();
    }

    @Test
    void largeItemsOnSlowActionsAndTheirUnreadDownloadsStayWithinTheBudget() {
        var release = new CountDownLatch(1);
        try (var slow = new HttpTarget(call -> {
            release.await();
            return HttpTarget.Answer.of(200);
        })) {
            String items = ("{\"text\":\"" + "x".repeat(250_000) + "\"}\n").repeat(40);
            List<String> groups = IntStream.range(0, 5)
                    .mapToObj(n -> submit(greedy.api(), action("slow-" + n, slow), items))
                    .toList();
            // The budget holds 20, of which up to a third are claimed but wait for a worker.
            eventually().until(() -> slow.calls().size() >= 13);
            assertOthersAreServed();
            awaitCompleted(greedy.api(), submit(greedy.api(), "quick", "{}\n".repeat(200)));

            IntStream.range(0, 100)
                    .forEach(n -> open.add(
                            new OpenRequest(greedy.api(), "GET", "/task-groups/" + groups.get(0) + "/results", 0, "")));
            assertThat(open).map(OpenRequest::status).contains(200, 429).containsOnly(200, 429);
            assertOthersAreServed();
            open.forEach(OpenRequest::close);

            assertThat(slow.calls()).hasSizeLessThan(40);
            release.countDown();
            groups.forEach(id -> awaitCompleted(greedy.api(), id));
        }
    }

    @Test
    void anUnreadSubscriptionNeverFillsRedisAndAFullRedisDrainsByItself() {
        greedy.subscribe("all", "durable");
        ConsumerGroup away = greedy.group("all", "away");
        try {
            IntStream.range(0, 20)
                    .forEach(n -> push(2000, second -> line("d0", "text", '"' + LONG_TEXT + '"', 2000 * n + second))
                            .expect(202));
            greedy.awaitDrained();

            servers.onRedis(redis -> redis.configSet("maxmemory", "40mb"));
            assertThat(push(1, n -> line("d0", "p", "1")).expect(503).body()).contains("redis-full");

            for (int n = 20; n < 40; n++) {
                int from = 2000 * n;
                eventually()
                        .until(() -> push(2000, second -> line("d0", "text", '"' + LONG_TEXT + '"', from + second))
                                        .status()
                                == 202);
            }
            assertOthersAreServed();
            assertThat(away.consume(80_000))
                    .map(value -> value.required("at").asString())
                    .hasSize(80_000)
                    .doesNotHaveDuplicates();
        } finally {
            servers.onRedis(redis -> redis.configSet("maxmemory", "0"));
        }
    }

    @Test
    void aFloodOfAlarmsHoldsUpNoOtherEventOfTheTenant() {
        var release = new CountDownLatch(1);
        try (var webhook = new HttpTarget(call -> {
            if (call.body().contains("alarm.raised")) {
                release.await();
            }
            return HttpTarget.Answer.of(200);
        })) {
            node.admin()
                    .put("/admin/tenants/" + greedy.customer().name(), Map.of("webhookUrl", webhook.url()))
                    .ok();
            greedy.rule("high", "above", "threshold", 0);
            push(2000, n -> line("d0", "p" + n, "1")).expect(202);
            eventually().until(() -> webhook.calls().size() >= 16);

            submit(greedy.api(), "quick", "{}");
            eventually()
                    .until(() -> webhook.calls().stream()
                            .anyMatch(call -> call.body().contains("task_group.finished")));

            release.countDown();
            eventually()
                    .until(() -> webhook.calls().stream()
                                    .map(HttpTarget.Call::id)
                                    .distinct()
                                    .count()
                            == 2001);
            node.admin()
                    .put("/admin/tenants/" + greedy.customer().name(), Map.of())
                    .ok();
        }
    }

    @Test
    void anItemThatIsCostlyToCheckIsRefused() {
        Map<String, Object> fields =
                Map.of("code", Map.of("pattern", "^(.*a){20}$"), "list", Map.of("items", Map.of("type", "string")));
        node.admin()
                .put(
                        "/admin/actions/checked",
                        Map.of(
                                "type",
                                "http",
                                "url",
                                quick.url(),
                                "tenants",
                                List.of("*"),
                                "itemSchema",
                                Map.of("properties", fields)))
                .ok();
        String route = "/task-groups?action=checked";

        assertThat(greedy.api()
                        .post(route, List.of(Map.of("code", "a".repeat(60) + "!")))
                        .expect(400)
                        .body())
                .contains("takes too long");
        assertThat(sideBySide(
                        12, n -> greedy.api().post(route, List.of(Map.of("list", Collections.nCopies(120_000, 1))))))
                .map(Response::status)
                .contains(400)
                .isSubsetOf(400, 429);
    }

    private static void assertOthersAreServed() {
        node.anonymous().get("/actuator/health/liveness").ok();
        Site other = Site.on(node.admin(), "meter");
        other.subscribe("all", "both");
        ConsumerGroup group = other.group("all", "g");
        try (Events live = other.api().events("/subscriptions/all/live")) {
            other.push("meter", "p", 7, 0);
            live.awaitEvent(values -> numbers(values.values()).contains(7L));
        }
        assertThat(numbers(group.consume(1))).containsExactly(7L);
        awaitCompleted(other.api(), submit(other.api(), "quick", "{}\n".repeat(10)));
    }

    private static String action(String name, HttpTarget target) {
        node.admin()
                .put(
                        "/admin/actions/" + name,
                        Map.of("type", "http", "url", target.url(), "tenants", List.of("*"), "timeout", "2m"))
                .ok();
        return name;
    }

    private static String submit(Api api, String action, String items) {
        return api.send("POST", "/task-groups?action=" + action, NDJSON, items)
                .expect(202)
                .json()
                .required("id")
                .asString();
    }

    private static void awaitCompleted(Api api, String id) {
        eventually().until(() -> api.get("/task-groups/" + id).body().contains("\"status\":\"completed\""));
    }

    private Response push(int count, IntFunction<String> line) {
        return greedy.api()
                .send(
                        "POST",
                        "/values",
                        NDJSON,
                        IntStream.range(0, count).mapToObj(line).collect(Collectors.joining()));
    }

    private static String line(String device, String point, String value) {
        return line(device, point, value, 0);
    }

    private static String line(String device, String point, String value, int second) {
        return "{\"device\":\"" + device + "\",\"point\":\"" + point + "\",\"value\":" + value + ",\"at\":\""
                + Site.at(second) + "\"}\n";
    }

    private static <T> List<T> sideBySide(int count, IntFunction<T> work) {
        List<CompletableFuture<T>> running = IntStream.range(0, count)
                .mapToObj(n -> CompletableFuture.supplyAsync(() -> work.apply(n), task -> new Thread(task).start()))
                .toList();
        return running.stream().map(CompletableFuture::join).toList();
    }
}
