package dev.sluice.system.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Customer;
import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.Response;
import dev.sluice.testing.Servers;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.JsonNode;

class SourcesIT {
    @AutoClose
    private final HttpTarget target = new HttpTarget();

    @AutoClose
    private final HttpTarget pages = new HttpTarget();

    private final Bulk bulk = Bulk.to(target, Map.of());
    private final String source = bulk.action() + "-in";
    private final JdbcClient database = Servers.shared().jdbc();
    private final String table = "rows_" + UUID.randomUUID().toString().replace("-", "");

    @Test
    void aQuerySkipsNoRowThoughTheActionChangesWhatItMatches() {
        database.sql("CREATE TABLE " + table
                        + " AS SELECT n AS id, true AS open, n % 2 AS kind FROM generate_series(1, 24000) n")
                .update();
        target.behave(call -> {
            if (call.json().at("/item/id").asInt() == 1) {
                database.sql("UPDATE " + table + " SET open = false WHERE id < 4000")
                        .update();
            }
            return HttpTarget.Answer.of(200);
        });
        sql("SELECT id, :tenant AS who FROM " + table + " WHERE open AND kind = :kind;", "id")
                .ok();

        JsonNode preview = bulk.api()
                .post("/task-groups/preview?source=" + source + "&action=" + bulk.action(), Map.of("kind", 1))
                .ok()
                .json();
        Group group = load(Map.of("kind", 1));

        group.awaitAllSucceeded();
        assertThat(preview.get("more").asBoolean()).isTrue();
        assertThat(preview.at("/items/0/who").asString())
                .isEqualTo(bulk.customer().name());
        assertThat(group.results(""))
                .map(result -> result.at("/item/id").asInt())
                .isEqualTo(IntStream.range(0, 12_000).mapToObj(n -> 2 * n + 1).toList());
        group.settledExecutions();
        JsonNode step =
                bulk.api().get(group.path() + "/executions").items().get(0).at("/steps/0");
        assertThat(step.toString()).contains("\"load\"", "COMPLETED", ":12000");
        database.sql("DROP TABLE " + table).update();
    }

    @Test
    void parametersAreBoundAndOnlyTheKnownOnesAreTaken() {
        sql("SELECT 1 AS id, :text AS text WHERE 'a' IN (:among)", "id").ok();
        String text = "'); DROP TABLE tenants; --";

        Group group = load(Map.of("text", text, "among", List.of("a", "b")));

        group.awaitAllSucceeded();
        assertThat(group.results("").get(0).at("/item/text").asString()).isEqualTo(text);
        assertThat(submit(Map.of("text", "x", "among", "a", "tenant", "other"))
                        .expect(400)
                        .detail())
                .contains("no parameter");
        assertThat(submit(Map.of("text", " ", "among", "a")).expect(400).detail())
                .contains("blank");
        assertThat(load(Map.of("text", "x", "among", "z"))
                        .awaitEnd()
                        .get("total")
                        .asInt())
                .isZero();
        assertThat(bulk.customer().admin().get("/admin/actions").ok().json().toString())
                .doesNotContain(source);
        assertThat(bulk.customer()
                        .admin()
                        .get("/admin/sources/" + source)
                        .ok()
                        .json()
                        .has("credentials"))
                .isFalse();
        Customer.create(bulk.customer().admin())
                .api()
                .post("/task-groups?source=" + source + "&action=" + bulk.action(), Map.of())
                .expect(404);
    }

    @Test
    void aSlowPageKeepsItsPlaceUnderTheConcurrencyLimit() {
        var second = new CountDownLatch(2);
        var overlapped = new CompletableFuture<Boolean>();
        pages.behave(call -> {
            second.countDown();
            // Longer than a silent holder's permits last.
            overlapped.complete(pages.calls().size() > 1 || second.await(12, TimeUnit.SECONDS));
            return HttpTarget.Answer.json(200, "{'data': [{'n': 1}]}");
        });
        rest("/list", Map.of("timeout", "30s"));
        bulk.customer()
                .admin()
                .put("/admin/resources/" + source, Map.of("maxConcurrency", 1))
                .ok();

        List.of(load(Map.of()), load(Map.of())).forEach(Group::awaitAllSucceeded);

        assertThat(overlapped).isCompletedWithValue(false);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
 SELECT least(n, 5000) AS id FROM generate_series(1, 5001) n | must be unique
 SELECT nullif(n, 2) AS id FROM generate_series(1, 3) n | is null
 SELECT nextval('task_group_keys') AS id | read-only
 SELECT 1 AS other | does not exist
 """)
    void aQueryThatCannotBePagedOrThatWritesFailsItsLoad(String query, String reason) {
        sql(query, "id").ok();

        assertFails(load(Map.of()), reason).cancel();
        assertThat(target.calls()).isEmpty();
    }

    @Test
    void anApiIsPagedByCursorThroughAWaitAndAFailedLoadGoesOnWhereItStopped() {
        var waited = new AtomicBoolean();
        var mended = new AtomicBoolean();
        pages.behave(call -> switch (call.path().replaceFirst(".*after=", "")) {
            case "" -> HttpTarget.Answer.json(200, "{'data': [{'n': 1}, 7], 'next': 'a&b'}");
            case "a%26b" ->
                waited.getAndSet(true)
                        ? HttpTarget.Answer.json(200, "{'data': [], 'next': 'c'}")
                        : new HttpTarget.Answer(429, Map.of("Retry-After", "1"), "");
            default ->
                mended.get()
                        ? HttpTarget.Answer.json(200, "{'data': [{'n': 2}]}")
                        : HttpTarget.Answer.json(403, "{'message': 'not for t0ken-t0ken'}");
        });
        rest(
                "/c?q={{params.q}}&after={{cursor}}",
                Map.of(
                        "nextFrom",
                        "/next",
                        "auth",
                        Map.of("type", "bearer"),
                        "credentials",
                        Map.of("token", "t0ken-t0ken")));

        Group group = assertFails(load(Map.of("q", "a b")), "403");
        assertThat(group.read().toString()).doesNotContain("t0ken");
        bulk.api().post(group.path() + "/close").expect(409);
        mended.set(true);
        group.control("resume");

        assertThat(group.awaitEnd().has("loadError")).isFalse();
        assertThat(group.results(""))
                .map(result -> result.get("item") + " " + result.get("status").asString())
                .containsExactly("{\"n\":1} succeeded", "7 failed", "{\"n\":2} succeeded");
        assertThat(pages.calls().get(0).path()).endsWith("/c?q=a%20b&after=");
        assertThat(pages.calls())
                .hasSize(5)
                .allMatch(call -> call.headers().getFirst("Authorization").equals("Bearer t0ken-t0ken"));
    }

    @Test
    void anApiThatPagesByNumberIsLoadedWholeAndWithinItsLimitBeforeAnyItemRuns() {
        var callsWhileLoading = new AtomicInteger();
        pages.behave(call -> {
            callsWhileLoading.set(target.calls().size());
            int page = pages.calls().size();
            return new HttpTarget.Answer(
                    200,
                    page < 6
                            ? Map.of("Link", "<?page=1>; rel=\"first\", <?page=" + (page + 1) + ">; rel=\"next\"")
                            : Map.of(),
                    "{\"data\": [{\"n\": " + page + "}]}");
        });
        rest("/list", Map.of());
        bulk.customer()
                .admin()
                .put("/admin/resources/" + source, Map.of("paused", true, "ratePerSecond", 4))
                .ok();
        Group group = load(Map.of());
        Bulk.eventually(
                () -> !bulk.api().get(group.path() + "/executions").items().isEmpty());
        assertThat(pages.calls()).isEmpty();
        assertThat(group.read().get("waitingReason").asString()).isEqualTo("loading");
        Group cancelled = load(Map.of());
        Bulk.eventually(
                () -> !bulk.api().get(cancelled.path() + "/executions").items().isEmpty());
        cancelled.cancel();
        assertThat(cancelled.settledExecutions()).containsOnly("STOPPED");

        bulk.customer().admin().post("/admin/resources/" + source + "/resume").ok();

        group.awaitAllSucceeded();
        assertThat(callsWhileLoading).hasValue(0);
        assertThat(target.calls()).hasSize(6);
        assertThat(pages.calls().get(5).path()).endsWith("/list?page=6");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
 {'data': [{}], 'next': '/again'} | same next page | 1
 {'data': [{}], 'next': 'OTHER'} | leaves the source's host | 0
 {'data': [{}], 'has_more': true} | there are more items | 0
 {'data': [{}], 'next': {'after': 1}} | neither a cursor | 0
 {'rows': [{}]} | no list | 0
 """)
    void aReplyThatLeavesTheRestInDoubtFailsTheLoad(String reply, String reason, int loaded) {
        try (var other = new HttpTarget()) {
            pages.behave(call -> HttpTarget.Answer.json(200, reply.replace("OTHER", other.url())));
            rest("/list", Map.of("nextFrom", "/next"));

            Group group = assertFails(load(Map.of()), reason);

            assertThat(group.count("total")).isEqualTo(loaded);
            assertThat(other.calls()).isEmpty();
            group.cancel();
        }
    }

    @Test
    void aSecondGroupTakesTheSucceededItemsWithWhatWasKept() {
        pages.behave(call -> call.body().contains("gone")
                ? HttpTarget.Answer.of(404)
                : HttpTarget.Answer.json(
                        200,
                        call.body().contains("new")
                                ? "{'found': []}"
                                : "{'found': [{'id': 12345678901234567890}], 'more': '" + "x".repeat(9000) + "'}"));
        Bulk lookUp = new Bulk(bulk.customer(), bulk.action() + "-find");
        bulk.customer()
                .admin()
                .put(
                        "/admin/actions/" + lookUp.action(),
                        Map.of(
                                "type",
                                "rest",
                                "tenants",
                                List.of("*"),
                                "url",
                                pages.url(),
                                "keep",
                                Map.of("id", "/found/0/id")))
                .ok();
        Group first = bulk.accepted(lookUp.upload("&open=true", "text/csv", "email,id\nold,1\ngone,2\nnew,3"));
        Group second = after(first);
        assertThat(second.read().get("waitingReason").asString()).isEqualTo("earlier-group");

        first.control("close");

        second.awaitAllSucceeded();
        assertThat(first.results("").get(0).get("kept")).hasToString("{\"id\":12345678901234567890}");
        assertThat(second.results(""))
                .map(result -> result.get("item").toString())
                .containsExactly("{\"email\":\"old\",\"id\":12345678901234567890}", "{\"email\":\"new\"}");
    }

    @Test
    void groupsThatFollowAreCancelledWithTheFirst() {
        Group first = bulk.submit(1, "&open=true");
        Group third = after(after(first));

        first.cancel();

        assertThat(third.awaitEnd().get("status").asString()).isEqualTo("cancelled");
        bulk.api()
                .post("/task-groups?action=" + bulk.action() + "&after=" + first.id())
                .expect(409);
    }

    @Test
    void aScheduleLoadsItsSourceAtEachRun() {
        sql("SELECT n AS id FROM generate_series(1, :most::int) n", "id").ok();
        var schedule = new HashMap<String, Object>(
                Map.of("action", bulk.action(), "cron", "0 3 1 1 *", "timeZone", "UTC", "source", source));
        bulk.api().put("/schedules/nightly", schedule).expect(400);
        schedule.put("params", Map.of("most", 3));
        assertThat(bulk.api()
                        .put("/schedules/nightly", schedule)
                        .ok()
                        .json()
                        .at("/params/most")
                        .asInt())
                .isEqualTo(3);

        bulk.accepted(bulk.api().post("/schedules/nightly/run")).awaitAllSucceeded();

        assertThat(target.calls()).hasSize(3);
    }

    static Map<String, Object> querying(Servers servers, String tenant, String query, String key) {
        return Map.of(
                "type",
                "sql",
                "tenants",
                List.of(tenant),
                "url",
                servers.jdbcUrl().replaceFirst("\\?.*", ""),
                "query",
                query,
                "key",
                key,
                "credentials",
                Map.of(
                        "username",
                        servers.environment().get("SPRING_DATASOURCE_USERNAME"),
                        "password",
                        servers.environment().get("SPRING_DATASOURCE_PASSWORD")));
    }

    private Response sql(String query, String key) {
        return bulk.customer()
                .admin()
                .put(
                        "/admin/sources/" + source,
                        querying(Servers.shared(), bulk.customer().name(), query, key));
    }

    private void rest(String path, Map<String, ?> more) {
        var fields = new HashMap<String, Object>(more);
        fields.putAll(Map.of(
                "type",
                "rest",
                "tenants",
                List.of(bulk.customer().name()),
                "url",
                pages.url() + path.substring(1),
                "itemsFrom",
                "/data"));
        bulk.customer().admin().put("/admin/sources/" + source, fields).ok();
    }

    private Response submit(Map<String, ?> params) {
        return bulk.api().post("/task-groups?source=" + source + "&action=" + bulk.action(), params);
    }

    private Group load(Map<String, ?> params) {
        return bulk.accepted(submit(params));
    }

    private Group after(Group earlier) {
        return bulk.accepted(bulk.api().post("/task-groups?action=" + bulk.action() + "&after=" + earlier.id()));
    }

    private static Group assertFails(Group group, String reason) {
        group.await("waitingReason", "load-failed");
        assertThat(group.read().get("loadError").asString()).contains(reason);
        assertThat(group.read().hasNonNull("finishedAt")).isFalse();
        return group;
    }
}
