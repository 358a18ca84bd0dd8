package dev.sluice.system.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Api;
import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.Installation;
import dev.sluice.testing.Response;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ActionsIT {

    private final HttpTarget target = new HttpTarget();
    private final Bulk bulk =
            Bulk.to(target, Map.of("secret", "hush", "headers", Map.of("Authorization", "Bearer hush")));
    private final Api admin = bulk.customer().admin();
    private final String path = "/admin/actions/" + bulk.action();

    @AfterEach
    void closeTarget() {
        target.close();
    }

    @Test
    void secretsAreNeverReturnedAndSurviveARoundTripUntilCleared() {
        Response read = admin.get(path).ok();
        assertThat(read.body() + admin.all("/admin/actions")).doesNotContain("hush");

        admin.put(path, read.body()).ok();
        bulk.submit(1).awaitAllSucceeded();
        bulk.register(target.url(), Collections.singletonMap("secret", null)).ok();
        bulk.submit(1).awaitAllSucceeded();

        assertThat(target.calls().get(0).headers().getFirst("Authorization")).isEqualTo("Bearer hush");
        assertThat(target.calls())
                .extracting(call -> call.headers().containsKey("webhook-signature"))
                .containsExactly(true, false);
    }

    @Test
    void aBadRegistrationNamesItsField() {
        List<Map<String, ?>> faults = List.of(
                Map.of("type", "carrier-pigeon"),
                Map.of("url", "ftp://127.0.0.1/"),
                Map.of("batchSize", 0),
                Map.of("timeout", "0s"),
                Map.of("resourceKey", "a/b"),
                Map.of("headers", Map.of("X-Note", "a\r\nb")),
                Map.of("headers", Map.of("Webhook-Id", "mine")),
                Map.of("itemSchema", Map.of("type", "thing")),
                Map.of("itemSchema", Map.of("$ref", "#")),
                Map.of("itemSchema", Map.of("$ref", target.url() + "schema.json")));

        for (Map<String, ?> fault : faults) {
            assertThat(fault)
                    .containsKey(bulk.register(target.url(), fault)
                            .expect(400)
                            .json()
                            .at("/errors/0/field")
                            .asString());
        }
        assertThat(target.calls()).isEmpty();
    }

    @Test
    void onlyTheListedTenantsSeeAnActionAndOnlyTheOwnerSeesAGroup() {
        bulk.register(target.url(), Map.of("tenants", List.of(bulk.customer().name())))
                .ok();
        Bulk stranger = bulk.as(Installation.shared().newCustomer());
        Group group = bulk.submit(1);
        group.awaitAllSucceeded();

        assertThat(bulk.api().all("/actions").toString())
                .contains(bulk.action())
                .doesNotContain(target.url());
        assertThat(stranger.api().all("/actions").toString()).doesNotContain(bulk.action());
        stranger.upload("", Bulk.NDJSON, "{}").expect(404);
        assertThat(stranger.api()
                        .get("/task-groups?tenant=" + bulk.customer().name())
                        .items())
                .isEmpty();
        Stream.of("", "/results", "/failures", "/events", "/executions")
                .forEach(route -> stranger.api().get(group.path() + route).expect(404));
        Stream.of("/pause", "/resume", "/cancel", "/retry-failed")
                .forEach(route -> stranger.api().post(group.path() + route).expect(404));
    }

    @Test
    void aTenantThatLosesAnActionHasItsGroupsPaused() {
        bulk.limit(Map.of("paused", true));
        Group group = bulk.submit(3);
        group.await("waitingReason", "resource-paused");

        bulk.register(
                        target.url(),
                        Map.of(
                                "tenants",
                                List.of(Installation.shared().newCustomer().name())))
                .ok();

        assertThat(group.read().get("status").asString()).isEqualTo("paused");
        assertThat(group.settledExecutions()).containsExactly("STOPPED");
        bulk.api().post(group.path() + "/resume").expect(404);
        group.cancel();
    }

    @Test
    void whatIsInUseCannotBeDeleted() {
        bulk.limit(Map.of("ratePerSecond", 5));
        Group group = bulk.submit(1, "&startAt=2999-01-01T00:00:00Z");

        admin.delete(path).expect(409);
        admin.delete("/admin/resources/" + bulk.action()).expect(409);
        group.cancel();

        admin.delete(path).expect(204);
        admin.delete("/admin/resources/" + bulk.action()).expect(204);
        admin.get(path).expect(404);
    }

    @Test
    void aRunningGroupFollowsItsActionToANewAddressAndResource() {
        bulk.limit(Map.of("paused", true));
        Group group = bulk.submit(20);
        group.await("waitingReason", "resource-paused");

        bulk.register(target.url() + "new", Map.of("resourceKey", bulk.action() + "-new"))
                .ok();

        group.awaitAllSucceeded();
        assertThat(target.calls()).hasSize(20).allMatch(call -> call.path().equals("/new"));
    }

    @Test
    void groupsAreListedNewestFirstWithFilters() {
        Group done = bulk.submit(1, "&name=" + Api.encode("100% März"));
        done.awaitAllSucceeded();
        Group later = bulk.submit(1, "&name=April&startAt=2999-01-01T00:00:00Z");

        assertThat(ids(bulk.api(), "/task-groups?status=scheduled,completed")).containsExactly(later.id(), done.id());
        assertThat(ids(bulk.api(), "/task-groups?status=completed&action=" + bulk.action()))
                .containsExactly(done.id());
        assertThat(ids(bulk.api(), "/task-groups?q=%25")).containsExactly(done.id());
        assertThat(ids(bulk.api(), "/task-groups?q=aPRIL")).containsExactly(later.id());
        assertThat(ids(bulk.api(), "/task-groups?q=" + done.id().substring(0, 8)))
                .containsExactly(done.id());
        String next = bulk.api().get("/task-groups?limit=1").json().get("next").asString();
        assertThat(ids(bulk.api(), "/task-groups?cursor=" + next)).containsExactly(done.id());
        Api everyone = Installation.shared().admin();
        assertThat(ids(everyone, "/admin/task-groups?tenant=" + bulk.customer().name()))
                .containsExactly(later.id(), done.id());
        done.settledExecutions();
        assertThat(everyone.get("/admin/executions?status=COMPLETED&tenant="
                                + bulk.customer().name())
                        .items())
                .extracting(execution -> execution.get("taskGroupId").asString())
                .containsExactly(done.id());
        later.cancel();
    }

    private static List<String> ids(Api api, String path) {
        return api.get(path).items().stream()
                .map(group -> group.get("id").asString())
                .toList();
    }
}
