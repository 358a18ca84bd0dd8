package dev.sluice.system.bulk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.system.Project;
import dev.sluice.testing.Customer;
import dev.sluice.testing.Scratch;
import dev.sluice.testing.Servers;
import dev.sluice.testing.SluiceNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Workers call an api node, while another node runs the groups. */
class PullWorkersDrill {

    private static Servers servers;
    private static SluiceNode api;
    private static SluiceNode runner;

    private final Bulk bulk = new Bulk(
            Customer.create(api.admin()),
            "pulled-" + UUID.randomUUID().toString().substring(0, 8));
    private String key;

    @BeforeAll
    static void start() {
        servers = Servers.start();
        api = SluiceNode.serving(servers).roles("api").launch();
        runner = SluiceNode.serving(servers)
                .roles("worker,coordinator")
                .setting("sluice.bulk.first-retry-delay", "50ms")
                .start();
        api.awaitReady();
    }

    @AfterAll
    static void stop() {
        runner.close();
        api.close();
        servers.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"worker.mjs", "worker.py"})
    void theExampleWorkersRunBatchesAndStopCleanly(String file) throws Exception {
        define("'batchSize': 2");
        Group group = bulk.send(List.of(Map.of("to", "a"), Map.of("oops", 1), Map.of("to", "é")));
        group.await("waitingReason", "no-worker");
        var command = new ProcessBuilder(
                file.endsWith("py") ? Project.PYTHON : Project.program("node").toString(),
                Project.file("examples/workers/" + file).toString());
        command.environment()
                .putAll(Map.of(
                        "SLUICE_URL",
                        api.address().toString(),
                        "SLUICE_ACTION",
                        bulk.action(),
                        "SLUICE_WORKER_KEY",
                        key,
                        "no_proxy",
                        "*",
                        "PYTHONUTF8",
                        "1"));

        Process worker = command.redirectErrorStream(true)
                .redirectOutput(Scratch.folder().resolve("log").toFile())
                .start();
        try {
            assertThat(group.outcomes()).containsExactly("succeeded", "worker: nobody to send to", "succeeded");
            assertThat(api.admin().all("/admin/actions/" + bulk.action() + "/workers"))
                    .singleElement()
                    .satisfies(
                            listed -> assertThat(listed.get("name").asString()).endsWith("-" + worker.pid()));
            worker.destroy();
            assertThat(worker.onExit().get(1, TimeUnit.MINUTES).exitValue()).isZero();
        } finally {
            worker.destroyForcibly();
        }
    }

    @Test
    void aJobWhoseWorkerDiesRunsAgainAndItsLateResultIsRefused() {
        define("'timeout': '1s'");
        Group group = bulk.submit(1);
        JsonNode first = take(1).get(0);
        define("'timeout': '1m'");

        JsonNode second = take(1).get(0);

        assertThat(List.of(first.get("attempt").asInt(), second.get("attempt").asInt()))
                .containsExactly(1, 2);
        assertThat(report(List.of(first), "failed").get("refused").get(0)).isEqualTo(first.get("token"));
        assertThat(report(List.of(second), "succeeded").get("accepted").asInt()).isEqualTo(1);
        group.awaitAllSucceeded();
    }

    @Test
    void aJobThatIsExtendedOutlastsItsTimeoutAndARetrySpendsAnAttempt() {
        define("'timeout': '5s', 'maxAttempts': 2");
        Group group = bulk.submit(1);
        List<JsonNode> held = take(1);

        await().during(Duration.ofSeconds(10))
                .atMost(Duration.ofSeconds(30))
                .until(() -> call("extend", Map.of("tokens", List.of(held.get(0).get("token"))))
                                .get("accepted")
                                .asInt()
                        == 1);
        assertThat(report(held, "retry").get("accepted").asInt()).isEqualTo(1);
        report(take(1), "retry");

        assertThat(group.outcomes()).containsExactly("worker: the worker gave no reason");
    }

    @Test
    void aSmallGroupPassesALargeOneAndAPauseOrACancelStopsTheJobs() {
        define("'timeout': '1m'");
        Group large = bulk.submit(20_000);
        report(take(10), "succeeded");
        Group small = bulk.as(Customer.create(api.admin())).submit(3);
        small.await("status", "running");

        Bulk.eventually(() -> {
            report(take(2), "succeeded");
            return small.count("succeeded") == 3;
        });
        assertThat(large.count("succeeded")).isLessThan(1000);

        large.control("pause");
        large.settledExecutions();
        assertThat(call("pull", Map.of("worker", "w", "wait", "1s")).get("jobs"))
                .isEmpty();
        large.cancel();
        assertThat(large.count("failed")).isZero();
    }

    @Test
    void aLimitAndTheOrderOfARecordHold() {
        define("'orderBy': 'id'");
        bulk.limit(Map.of("maxConcurrency", 2));
        Group group =
                bulk.send(Stream.of(1, 1, 2, 3).map(id -> Map.of("id", id)).toList());

        List<JsonNode> held = take(2);
        assertThat(call("pull", Map.of("worker", "w", "max", 10, "wait", "1s")).get("jobs"))
                .isEmpty();
        assertThat(held).map(job -> job.at("/items/0/index").asInt()).containsExactlyInAnyOrder(0, 2);
        report(held, "succeeded");
        report(take(2), "succeeded");

        group.awaitAllSucceeded();
    }

    @Test
    void aFailureThatNamesNoItemLeavesNoneSucceeded() {
        define("'batchSize': 2");
        Group group = bulk.submit(2);

        call(
                "results",
                Map.of(
                        "results",
                        List.of(Map.of(
                                "token",
                                take(1).get(0).get("token"),
                                "status",
                                "succeeded",
                                "failures",
                                List.of(Map.of("index", 7))))));

        assertThat(group.outcomes()).hasSize(2).allMatch(outcome -> outcome.startsWith("bad-result: "));
    }

    @Test
    void jobsThatRedisLosesOrWhoseNodeDiesRunAgain() {
        define("'timeout': '1h', 'maxAttempts': 1");
        Group group = bulk.submit(1);
        List<JsonNode> lost = take(1);
        servers.onRedis(redis -> redis.flushall());
        assertThat(report(lost, "failed").get("accepted").asInt()).isZero();
        take(1);

        runner.kill();
        runner.start();

        report(take(1), "succeeded");
        group.awaitAllSucceeded();
    }

    private void define(String fields) {
        bulk.define("'type': 'pull', " + fields).ok();
        key = api.admin()
                .post("/admin/actions/" + bulk.action() + "/keys")
                .expect(201)
                .json()
                .get("key")
                .asString();
    }

    private List<JsonNode> take(int count) {
        var jobs = new ArrayList<JsonNode>();
        Bulk.eventually(() -> {
            jobs.addAll(call("pull", Map.of("worker", "w", "max", count - jobs.size(), "wait", "5s"))
                    .get("jobs")
                    .values());
            return jobs.size() == count;
        });
        return jobs;
    }

    private JsonNode report(List<JsonNode> jobs, String status) {
        return call(
                "results",
                Map.of(
                        "results",
                        jobs.stream()
                                .map(job -> Map.of("token", job.get("token"), "status", status))
                                .toList()));
    }

    private JsonNode call(String route, Object body) {
        return api.anonymous()
                .withKey(key)
                .post("/actions/" + bulk.action() + "/" + route, body)
                .ok()
                .json();
    }
}
