package dev.sluice.system.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Api;
import dev.sluice.testing.Customer;
import dev.sluice.testing.Installation;
import dev.sluice.testing.Servers;
import dev.sluice.testing.SluiceNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.simple.JdbcClient;

/** A node with a user's jar, low limits and a short retention. */
class CustomisedNodeDrill {

    private static Installation sluice;

    private final Customer customer = sluice.newCustomer();

    @BeforeAll
    static void start() throws IOException {
        Path jar = ActionJar.build(
                Map.of(
                        "WriteFile",
                        new ClassPathResource("WriteFile-0.1.0.txt", CustomisedNodeDrill.class)
                                .getContentAsString(UTF_8)),
                Map.of(
                        "Moody",
                        new ClassPathResource("Moody.txt", CustomisedNodeDrill.class).getContentAsString(UTF_8)));
        Servers servers = Servers.start();
        sluice = new Installation(
                servers,
                SluiceNode.serving(servers)
                        .roles("api,worker")
                        .jvmOption("-Dloader.path=" + jar)
                        .setting("sluice.bulk.max-items", 1000)
                        .setting("sluice.bulk.max-pending-items", 1500)
                        .setting("sluice.bulk.max-upload", "1MB")
                        .setting("sluice.bulk.retention", "1h")
                        .start());
    }

    @AfterAll
    static void stop() {
        sluice.close();
    }

    @Test
    void anActionThatWasBuiltAgainstTheReleaseWorks(@TempDir Path folder) throws IOException {
        Bulk bulk = register("write-file", Map.of("settings", Map.of("folder", folder.toString())));

        assertThat(bulk.upload("", Bulk.NDJSON, "{\"text\": \"a\"}\n{}")
                        .expect(400)
                        .detail())
                .isEqualTo("line 2, text: is required.");
        Group group = bulk.accepted(bulk.upload("", "text/csv", "text\nHello\nWorld\n"));

        group.awaitAllSucceeded();
        assertThat(Files.readString(folder.resolve(group.id() + "_1"))).isEqualTo("World");
    }

    @Test
    void aBuiltInActionThatFinishesLaterHoldsNoWorker() {
        Bulk bulk = new Bulk(customer, "moody");

        // None is answered until all 1,000 are open, on a pool of 8.
        bulk.accepted(bulk.upload("", "text/csv", "mood\n" + "gather\n".repeat(1000)))
                .awaitAllSucceeded();
    }

    @Test
    void anActionsScopeIsNeededWheneverItemsAreSetGoing() {
        Bulk bulk = new Bulk(customer, "moody");
        Api weak = customer.withScopes("read", "submit");
        Group group = bulk.accepted(bulk.upload("&startAt=2999-01-01T00:00:00Z", "text/csv", "mood\nthrow"));

        weak.send("POST", "/task-groups?action=moody", "text/csv", "mood\nthrow")
                .expect(403);
        weak.post(group.path() + "/pause").expect(200);
        weak.post(group.path() + "/resume").expect(403);
        weak.post(group.path() + "/cancel").expect(200);
        weak.post(group.path() + "/retry-failed").expect(403);
    }

    @Test
    void anActionThatMisbehavesStillGivesEachItemAnOutcome() {
        Bulk bulk = register("moody", Map.of("timeout", "1s"));
        Group group = bulk.accepted(bulk.upload("", "text/csv", "mood\nthrow\nmiscount\nforget\nblock"));

        group.awaitEnd();

        assertThat(group.results(""))
                .extracting(result -> result.get("errorCode").asString())
                .containsExactly("action-error", "action-error", "timeout", "timeout");
        Bulk.eventually(() -> sluice.node().output().contains("moody was interrupted"));
    }

    @Test
    void anActionGetsItsSecretsAndCannotGiveThemAway() {
        Bulk bulk = register("moody", Map.of("secrets", Map.of("key", "very-secret")));
        String path = "/admin/actions/" + bulk.action();
        String shown = customer.admin().get(path).body();
        customer.admin().put(path, shown).ok();

        assertThat(shown).doesNotContain("very-secret");
        assertThat(bulk.send(List.of(Map.of("mood", "blab"))).outcomes())
                .singleElement()
                .asString()
                .endsWith("the key ******** has 11 letters");
    }

    @Test
    void anActionGetsTheTenantsCredentialsAndCannotGiveThemAway() {
        Bulk bulk = register("moody", Map.of("auth", Map.of("type", "bearer")));
        bulk.api()
                .put(
                        "/actions/" + bulk.action() + "/credentials",
                        Map.of("token", "own-token", "values", Map.of("region", "north")))
                .ok();

        assertThat(bulk.send(List.of(Map.of("mood", "sign"))).outcomes())
                .singleElement()
                .asString()
                .endsWith("north ********");
    }

    @Test
    void limitsOnItemsSizeAndPendingWorkHold() {
        Bulk bulk = new Bulk(customer, "moody");
        Group waiting = bulk.submit(1000, "&startAt=2999-01-01T00:00:00Z");

        assertThat(bulk.upload("", Bulk.NDJSON, Bulk.items(501)).expect(429).header("Retry-After"))
                .isEqualTo("30");
        waiting.cancel();
        assertThat(bulk.upload("", Bulk.NDJSON, Bulk.items(1001)).expect(413).detail())
                .startsWith("line 1001");
        bulk.upload("", Bulk.NDJSON, "{}" + "\n".repeat(1_100_000)).expect(413);
        bulk.submit(501, "&startAt=2999-01-01T00:00:00Z").cancel();
    }

    @Test
    void oldGroupsArePurgedWithAllTheirRows() {
        Bulk bulk = new Bulk(customer, "moody");
        Group old = bulk.accepted(bulk.upload("", "text/csv", "mood\n" + "throw\n".repeat(600)));
        Group recent = bulk.accepted(bulk.upload("", "text/csv", "mood\nthrow"));
        Stream.of(old, recent).forEach(Group::awaitEnd);
        JdbcClient jdbc = sluice.servers().jdbc();
        long key = jdbc.sql(
                        "UPDATE task_groups SET finished_at = now() - interval '61m' WHERE id = ?::uuid RETURNING key")
                .param(old.id())
                .query(Long.class)
                .single();
        Supplier<Integer> rows = () -> jdbc.sql("""
                        SELECT (SELECT count(*) FROM task_chunks WHERE group_key = :key)
                             + (SELECT count(*) FROM task_outcomes WHERE group_key = :key)
                             + (SELECT count(*) FROM task_uploads WHERE key = :key)
                             + (SELECT count(*) FROM batch_job_execution_params WHERE parameter_value = :id)""")
                .params(Map.of("key", key, "id", old.id()))
                .query(Integer.class)
                .single();

        // A worker purges when it starts, and then each minute.
        sluice.node().terminate();
        sluice.node().start();

        Bulk.eventually(() -> rows.get() == 0);
        customer.api().get(old.path()).expect(404);
        assertThat(recent.results("")).hasSize(1);
        assertThat(recent.settledExecutions()).containsExactly("COMPLETED");
    }

    private Bulk register(String type, Map<String, ?> settings) {
        Map<String, Object> body = new HashMap<>(settings);
        body.putAll(Map.of("type", type, "tenants", List.of(customer.name())));
        customer.admin().put("/admin/actions/" + customer.name(), body).ok();
        return new Bulk(customer, customer.name());
    }
}
