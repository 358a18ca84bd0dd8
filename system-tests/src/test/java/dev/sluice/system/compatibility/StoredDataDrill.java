package dev.sluice.system.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.sluice.system.Project;
import dev.sluice.testing.Api;
import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.Servers;
import dev.sluice.testing.SluiceNode;
import java.io.File;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

class StoredDataDrill {

    private static final Duration PATIENCE = Duration.ofMinutes(2);

    static Stream<Fixture> releases() {
        return Stream.of(Fixture.ALL.toFile().listFiles()).map(File::toPath).map(Fixture::new);
    }

    @ParameterizedTest
    @MethodSource("releases")
    void whatAReleaseStoredOpensWholeAndItsWorkGoesOn(Fixture fixture) throws Exception {
        Fixture.Facts facts = fixture.facts();
        try (Servers servers = Servers.start();
                HttpTarget target = new HttpTarget();
                SluiceNode node = SluiceNode.serving(servers)
                        .setting("sluice.bulk.retention", "36500d")
                        .setting("sluice.values.history-retention", "15000d")) {
            fixture.restore(servers, node.dataDir());
            Api admin = node.start().admin();
            Api api = node.anonymous().withKey(facts.key());

            facts.replies()
                    .forEach((path, then) ->
                            assertKept(path, then, api.get(path).ok().json()));

            admin.put("/admin/actions/send", Map.of("type", "http", "url", target.url(), "tenants", List.of("*")))
                    .ok();
            admin.post("/admin/resources/send/resume").ok();
            api.post(facts.pausedGroup() + "/resume").ok();
            assertThat(api.get(facts.pausedGroup() + "?wait=2m")
                            .json()
                            .get("succeeded")
                            .asInt())
                    .isEqualTo(3);
            assertThat(target.calls())
                    .hasSize(3)
                    .allMatch(call -> call.headers().containsKey("webhook-signature"));

            Set<String> pulled = new HashSet<>();
            await().atMost(PATIENCE).untilAsserted(() -> {
                pulled.addAll(api.post(Fixture.GROUP + "/pull", Map.of("consumer", "c"))
                        .ok()
                        .json()
                        .findValuesAsString("value"));
                assertThat(pulled).containsExactlyInAnyOrder("off", "9007199254740993", "7");
                assertThat(api.all("/values/history?device=meter&point=reads"))
                        .anyMatch(value -> value.get("value").asInt(0) == facts.spooledRead());
            });
            assertThat(api.all("/alarms")).hasSize(1);
        }
    }

    @Test
    void aGroupThatAKilledReleaseLeftHalfRunFinishesAndRepeatsNoItemThatHadEnded() throws Exception {
        Fixture fixture = new Fixture(Fixture.ALL.resolve("0.1.0"));
        try (Servers servers = Servers.start();
                HttpTarget target = new HttpTarget();
                SluiceNode node =
                        SluiceNode.serving(servers).roles("api,worker").setting("sluice.bulk.retention", "36500d")) {
            fixture.restore(servers, node.dataDir());
            Fixture.runScript(servers, Project.file("system-tests/src/test/resources/half-run-by-0.1.0.sql"));
            Api admin = node.start().admin();
            Api api = node.anonymous().withKey(fixture.facts().key());
            admin.put("/admin/actions/send", Map.of("type", "http", "url", target.url(), "tenants", List.of("*")))
                    .ok();
            admin.post("/admin/resources/send/resume").ok();

            String path =
                    "/task-groups/" + api.all("/task-groups").get(0).get("id").asString();
            JsonNode group = api.get(path + "?wait=2m").json();

            assertThat(group.get("status").asString()).isEqualTo("completed");
            assertThat(group.get("succeeded").asInt()).isEqualTo(1199);
            assertThat(group.get("failed").asInt()).isEqualTo(1);
            assertThat(target.calls().stream()
                            .mapToInt(call -> call.json().get("index").asInt())
                            .sorted()
                            .toArray())
                    .isEqualTo(IntStream.concat(IntStream.of(5), IntStream.range(260, 1200))
                            .toArray());
            assertThat(api.all(path + "/executions"))
                    .extracting(
                            execution -> execution.get("status").asString(),
                            execution -> execution.at("/steps/0/writeCount").asInt())
                    .containsExactly(tuple("FAILED", 258), tuple("COMPLETED", 941));
        }
    }

    @Test
    void failuresWhoseReasonsWereStoredInTheirResponsesAreStillToldApart() throws Exception {
        Fixture fixture = new Fixture(Fixture.ALL.resolve("0.1.0"));
        try (Servers servers = Servers.start();
                SluiceNode node = SluiceNode.serving(servers).roles("api")) {
            fixture.restore(servers, node.dataDir());
            servers.jdbc().sql("""
        UPDATE task_outcomes SET status = 'failed', error_code = 'http-404', error = 'the target answered 404',
            response = (ARRAY['no such list', 'no such contact'])[item_index + 1]""").update();
            Api api = node.start().anonymous().withKey(fixture.facts().key());
            String id =
                    api.all("/task-groups?status=completed").get(0).get("id").asString();

            assertThat(api.get("/task-groups/" + id + "/failures").ok().json().findValuesAsString("error"))
                    .containsExactly(
                            "the target answered 404: no such list", "the target answered 404: no such contact");
        }
    }

    /** A later release may add fields. */
    private static void assertKept(String place, JsonNode then, JsonNode now) {
        if (then.isObject()) {
            then.forEachEntry((field, value) -> assertKept(place + " " + field, value, now.path(field)));
        } else if (then.isArray()) {
            assertThat(now.size()).as(place).isEqualTo(then.size());
            IntStream.range(0, then.size()).forEach(n -> assertKept(place + " " + n, then.get(n), now.get(n)));
        } else {
            assertThat(now.toString()).as(place).isEqualTo(then.toString());
        }
    }
}
