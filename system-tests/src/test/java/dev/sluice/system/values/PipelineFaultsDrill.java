package dev.sluice.system.values;

import static dev.sluice.system.values.Site.at;
import static dev.sluice.system.values.Site.eventually;
import static dev.sluice.system.values.Site.numbered;
import static dev.sluice.system.values.Site.numbers;
import static dev.sluice.system.values.Site.points;
import static dev.sluice.system.values.Site.range;
import static dev.sluice.system.values.Site.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.sluice.testing.Events;
import dev.sluice.testing.Response;
import dev.sluice.testing.Servers;
import dev.sluice.testing.SluiceNode;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** One api node and one pipeline node, with a fault in each test. History is compacted while they happen. */
class PipelineFaultsDrill {

    private static Servers servers;
    private static StatementCounter statements;
    private static SluiceNode api;
    private static SluiceNode pipeline;

    @BeforeAll
    static void start() {
        servers = Servers.start();
        statements = StatementCounter.install(servers);
        api = SluiceNode.serving(servers)
                .roles("api")
                .setting("sluice.values.max-ingest-backlog", "8MB")
                .launch();
        pipeline = pipelineNode().start();
        api.awaitReady();
    }

    @AfterAll
    static void stop() {
        pipeline.close();
        api.close();
        servers.close();
    }

    private static SluiceNode pipelineNode() {
        return SluiceNode.serving(servers).roles("pipeline").setting("sluice.values.settle-after", "2s");
    }

    private static boolean reaches(JsonNode event, long number) {
        return numbers(event.values()).stream().anyMatch(seen -> seen >= number);
    }

    private static long shardOwners() {
        return servers.figure("SELECT count(DISTINCT owner) FROM leases WHERE kind = 'shard'");
    }

    private static void execute(String statement) {
        servers.jdbc().sql(statement).update();
    }

    @Test
    void aKilledPipelineNodeLosesNeitherValuesNorAlarmState() {
        Site site = Site.on(api.admin(), "ahu");
        site.rule("hot", "above", "threshold", 80);
        site.rule("long-hot", "above", "threshold", 80, "for", "1h");
        try (var flow = new NumberedFlow(api.admin())) {
            site.push("ahu", "temp", 90, 0);
            site.awaitDrained();

            pipeline.kill();
            flow.awaitMore();
            site.push(List.of(value("ahu", "temp", 90, 0), value("ahu", "temp", 91, 3600)));
            pipeline.start();

            flow.assertNothingLost(servers);
        }
        assertThat(site.alarms())
                .extracting(
                        alarm -> alarm.required("rule").asString(),
                        alarm -> alarm.required("raisedAt").asString())
                .containsExactly(tuple("hot", at(0).toString()), tuple("long-hot", at(3600).toString()));
    }

    @Test
    void calculatedResultsHaveNoHoleOrDoubleAfterAKill() {
        Site site = Site.on(api.admin(), "meter");
        site.push(numbered("meter", "power", 0, 1));
        site.awaitDrained();
        site.api().put("/devices/building", Map.of("protocol", "calculated")).ok();
        site.api()
                .put(
                        "/devices/building/points",
                        List.of(Map.of("name", "power", "expression", "sum('meter', 'power') * 2")))
                .ok();
        eventually().until(() -> site.history("building", "power").size() == 1);
        site.push(numbered("meter", "power", 1, 300));

        pipeline.kill();
        site.push(numbered("meter", "power", 300, 600));
        pipeline.start();
        site.push(numbered("meter", "power", 600, 900));

        eventually()
                .untilAsserted(() -> assertThat(site.history("building", "power"))
                        .filteredOn(result -> result.get("quality").asString().equals("good"))
                        .map(result -> result.get("value").asLong())
                        .containsExactlyElementsOf(
                                LongStream.range(0, 900).mapToObj(n -> 2 * n).toList()));
    }

    @Test
    void aBacklogsAlarmsDoNotWaitForItsLastCommitAndAreRaisedOnce() {
        Site site = Site.on(api.admin(), "ahu");
        site.rule("early", "equals", "threshold", 5000);
        String point = "supply-air-temperature";
        site.push("ahu", point, 0, 0);
        site.awaitDrained();
        long last = at(89_999).toEpochMilli();
        String ofPoint = " FROM alarm_watches WHERE point_id = (SELECT id FROM points WHERE name = '" + point + "')";
        // The backlog's last commit fails, so its passes are read again behind the alarm's watermark.
        execute("ALTER TABLE alarm_watches ADD CONSTRAINT refuse CHECK (watermark <> " + last + ") NOT VALID");
        try {
            List<Map<String, Object>> backlog = numbered("ahu", point, 1, 90_000);
            pipeline.freeze();
            try {
                site.push(backlog);
            } finally {
                pipeline.thaw();
            }
            eventually().until(() -> !site.alarms().isEmpty());
            statements.reset();
            eventually().until(() -> statements.count("SELECT \\* FROM alarm_watches") >= 2);

            assertThat(site.alarms()).hasSize(1);
            assertThat(servers.figure("SELECT watermark" + ofPoint))
                    .as("stored with the alarm")
                    .isGreaterThan(at(5001).toEpochMilli());
        } finally {
            execute("ALTER TABLE alarm_watches DROP CONSTRAINT refuse");
        }

        site.awaitDrained();
        assertThat(servers.figure("SELECT watermark" + ofPoint)).isEqualTo(last);
        assertThat(site.alarms())
                .extracting(
                        alarm -> alarm.required("raisedAt").asString(),
                        alarm -> alarm.required("clearedAt").asString())
                .containsExactly(tuple(at(5000).toString(), at(5001).toString()));
    }

    @Test
    void aFrozenNodesShardsMoveAndItDoesNoHarmWhenItWakes() {
        try (var flow = new NumberedFlow(api.admin());
                SluiceNode second = pipelineNode().start()) {
            flow.site().rule("high", "above", "threshold", -1);
            eventually().until(() -> shardOwners() == 2);

            second.freeze();
            flow.awaitConsumed(flow.awaitMore());
            second.thaw();
            eventually().until(() -> shardOwners() == 2);
            second.terminate();

            flow.assertNothingLost(servers);
            assertThat(flow.site().api().get("/alarms?state=active").items()).hasSize(NumberedFlow.DEVICES.size());
        }
    }

    @Test
    void bothChannelsGoOnWhilePostgresIsStoppedForFortySeconds() {
        try (var flow = new NumberedFlow(api.admin())) {
            Site site = flow.site();
            site.rule("silent", "stale", "for", "30s");
            flow.awaitConsumed(flow.awaitMore());

            servers.postgres().stop();
            try {
                // Longer than the cache's reload period, so a refresh has failed by the time this ends.
                Instant end = Instant.now().plusSeconds(40);
                while (Instant.now().isBefore(end)) {
                    flow.awaitConsumed(flow.awaitMore());
                }
                try (Events live = site.api().events("/subscriptions/all/live")) {
                    assertThat(live.awaitEvent(event -> true).size()).isEqualTo(NumberedFlow.DEVICES.size());
                    long newest = flow.awaitMore();
                    live.awaitEvent(event -> reaches(event, newest));
                    flow.awaitConsumed(newest);
                    assertThat(numbers(site.latest("d0")).get(0)).isGreaterThanOrEqualTo(newest);
                }
            } finally {
                servers.postgres().start();
            }

            site.awaitDrained();
            assertThat(site.alarms()).isEmpty();
            site.api().delete("/alarm-rules/silent").ok();
            flow.assertNothingLost(servers);
        }
    }

    @Test
    void aRedisThatRestartsFromItsAppendOnlyFileLosesNothing() {
        try (var flow = new NumberedFlow(api.admin());
                Events live = flow.site().api().events("/subscriptions/all/live")) {
            Site site = flow.site();
            site.awaitDrained();

            servers.redis().crash();
            try {
                assertThat(site.api()
                                .post("/values", numbered("d0", "n", 0, 1))
                                .expect(503)
                                .header("Retry-After"))
                        .isNotEmpty();
                assertThat(site.latest("d0")).hasSize(1);
            } finally {
                servers.redis().start();
            }

            long newest = flow.awaitMore();
            live.awaitEvent(event -> reaches(event, newest));
            flow.assertNothingLost(servers);
        }
    }

    @Test
    void afterFlushallEverythingFlowsAgainUnaided() {
        Site site = Site.on(api.admin(), "meter");
        site.subscribe("all", "both");
        ConsumerGroup group = site.group("all", "g", "startFrom", "latest");
        site.rule("high", "above", "threshold", 14);
        site.push(List.of(value("meter", "quiet", 5, 5)));
        site.push(numbered("meter", "n", 0, 10));
        group.consume(11);
        site.awaitDrained();
        // A wipe may undo recent acknowledgements, but a seek is saved at once.
        site.api().post(group.path() + "/seek", Map.of("to", "latest")).ok();

        try (Events live = site.api().events("/subscriptions/all/live")) {
            servers.onRedis(redis -> redis.flushall());
            site.push(List.of(value("meter", "quiet", 1, 1)));
            site.push(numbered("meter", "n", 10, 20));

            live.awaitEvent(event -> reaches(event, 19));
        }
        assertThat(numbers(site.latest("meter"))).containsExactly(19L, 5L);
        assertThat(numbers(group.consume(11))).containsAll(range(10, 20)).hasSize(11);
        site.awaitHistory("meter", "n", range(0, 20));
        eventually().until(() -> site.alarms().size() == 1);
        Site.awaitCompleteLatestHashes(servers);
        assertThat(numbers(site.latest("meter"))).containsExactly(19L, 5L);
    }

    @Test
    void anEntryThatCannotBeDecodedGoesToDeadLettersAndBlocksNothing() {
        try (var flow = new NumberedFlow(api.admin())) {
            String garbled = servers.onRedis(
                    redis -> redis.xadd("/default/ingest/{shard_0}/stream", Map.of("data", "\u0001garbage")));
            String foreign =
                    servers.onRedis(redis -> redis.xadd("/default/ingest/{shard_1}/stream", Map.of("other", "fields")));
            flow.site().awaitDrained();

            for (String stage : List.of("router", "mirror", "history", "alarms", "archive")) {
                String letters = "/admin/pipeline/" + stage + "/dead-letters";
                assertThat(api.admin().all(letters))
                        .extracting(letter -> letter.required("entry").asString())
                        .containsExactlyInAnyOrder(garbled, foreign);
                api.admin().delete(letters).expect(204);
            }
            flow.assertNothingLost(servers);
        }
    }

    @Test
    void atTheBacklogsLimitPushesAreRefusedUntilItDrains() {
        Site site = Site.on(api.admin(), "meter");
        IntFunction<Response> push = n -> site.api()
                .post(
                        "/values",
                        IntStream.range(100 * n, 100 * n + 100)
                                .mapToObj(second -> value("meter", "p", second + "x".repeat(1000), second))
                                .toList());
        int accepted = 0;
        pipeline.freeze();
        try {
            Response reply = push.apply(0);
            while (reply.status() == 202 && accepted < 100) {
                reply = push.apply(++accepted);
            }
            assertThat(reply.expect(503).header("Retry-After")).isNotEmpty();
            assertThat(api.admin().get("/admin/pipeline").items())
                    .allMatch(stage -> stage.required("backlog").intValue() >= 1000);
        } finally {
            pipeline.thaw();
        }

        site.awaitDrained();
        assertThat(site.history("meter", "p")).hasSize(100 * accepted);
        int refused = accepted;
        eventually().until(() -> push.apply(refused).status() == 202);
    }

    @Test
    void valuesCostNoQueryOfSettingsAndUnwatchedPointsNoAlarmAccess() {
        Site site = Site.on(api.admin(), "meter");
        site.subscribe("all", "both");
        ConsumerGroup group = site.group("all", "g");
        site.rule("other", "above", "threshold", 0, "points", points("meter", "other"));
        site.push("meter", "n", 0, 0);
        group.consume(1);
        site.awaitDrained();
        int pushes = 1000;

        statements.reset();
        IntStream.rangeClosed(1, pushes).forEach(n -> site.push("meter", "n", n, n));
        group.consume(pushes);
        site.awaitDrained();

        assertThat(statements.count("INSERT INTO history_staged")).isBetween(1L, pushes / 4L);
        assertThat(statements.count("INSERT INTO point_values")).isBetween(1L, pushes / 10L);
        assertThat(statements.count("point_subscriptions|alarm_rules|FROM devices|api_keys"))
                .isLessThan(pushes / 10L);
        assertThat(statements.count("alarm_watches")).isZero();
    }
}
