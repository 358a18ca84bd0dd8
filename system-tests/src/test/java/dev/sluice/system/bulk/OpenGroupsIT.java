package dev.sluice.system.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.HttpTarget.Answer;
import dev.sluice.testing.Response;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class OpenGroupsIT {

    @AutoClose
    private final HttpTarget target = new HttpTarget();

    private final Bulk bulk = Bulk.to(target, Map.of());

    @Test
    void itemsRunWhileMoreAreAppendedAndTheGroupEndsOnceItIsClosed() {
        Group group = bulk.accepted(bulk.api().post("/task-groups?open=true&action=" + bulk.action()));

        append(group, null, Bulk.items(3)).expect(202);
        Bulk.eventually(() -> group.count("succeeded") == 3);
        assertThat(group.read().hasNonNull("finishedAt")).isFalse();
        IntStream.range(0, 20)
                .parallel()
                .forEach(n ->
                        append(group, null, Bulk.items(n == 0 ? 30_000 : 50)).expect(202));
        assertThat(group.control("close").get("open").asBoolean()).isFalse();

        group.awaitAllSucceeded();
        assertThat(target.calls()).map(HttpTarget.Call::id).hasSize(30_953).doesNotHaveDuplicates();
        assertThat(group.results(""))
                .map(result -> result.get("index").asInt())
                .isEqualTo(IntStream.range(0, 30_953).boxed().toList());
        assertThat(group.settledExecutions()).containsExactly("COMPLETED");
        group.assertExecutionsAddUp();
        assertThat(append(group, null, Bulk.items(1)).expect(409).detail()).contains("closed");
    }

    @Test
    void aGroupWithNoItemsCompletesAndFiresItsWebhook() {
        try (var hook = new HttpTarget()) {
            bulk.customer()
                    .admin()
                    .put("/admin/tenants/" + bulk.customer().name(), Map.of("webhookUrl", hook.url()))
                    .ok();
            Group group = bulk.submit(0, "&open=true");

            assertThat(group.control("close").get("status").asString()).isEqualTo("completed");

            Bulk.eventually(
                    () -> hook.calls().stream().anyMatch(call -> call.body().contains(group.id())));
            assertThat(group.results("")).isEmpty();
            assertThat(group.control("close").get("total").asInt()).isZero();
        }
    }

    @Test
    void anAppendCountsOnceForItsKeyAlsoAfterTheCloseAndARefusedOneAddsNothing() {
        Group group = bulk.submit(1, "&open=true");

        IntStream.range(0, 4)
                .parallel()
                .forEach(n -> append(group, "page-1", Bulk.items(2)).expect(202));
        append(group, "page-1", Bulk.items(3)).expect(422);
        append(group, "page-2", Bulk.items(20_000) + "oops").expect(400);
        group.control("close");
        append(group, "page-1", Bulk.items(2)).expect(202);

        assertThat(group.outcomes()).hasSize(3);
        assertThat(append(bulk.submit(1), null, Bulk.items(1)).expect(409).detail())
                .contains("open=true");
    }

    @Test
    void anItemThatWaitsForItsRetryHoldsUpNoneThatIsAppendedAndARecordKeepsItsOrder() {
        var mayPass = new AtomicBoolean();
        try (var picky =
                new HttpTarget(call -> Answer.of(call.body().contains("first") && !mayPass.get() ? 500 : 200))) {
            Bulk ordered = Bulk.to(picky, Map.of("orderBy", "id", "maxAttempts", 100));
            Group group = ordered.accepted(ordered.upload("&open=true", Bulk.NDJSON, "{\"id\":1,\"step\":\"first\"}"));
            group.await("waitingReason", "retrying");

            append(group, null, "{\"id\":1,\"step\":\"second\"}\n{\"id\":2}").expect(202);
            Bulk.eventually(() -> group.count("succeeded") == 1);
            assertThat(picky.calls()).noneMatch(call -> call.body().contains("second"));
            mayPass.set(true);
            group.control("close");

            group.awaitAllSucceeded();
        }
    }

    @Test
    void aPausedGroupTakesItemsAndACancelledOneNone() {
        Group group = bulk.submit(0, "&open=true");
        group.control("pause");
        append(group, null, Bulk.items(5)).expect(202);
        group.control("resume");
        Bulk.eventually(() -> group.count("succeeded") == 5);

        group.cancel();

        assertThat(group.read().get("open").asBoolean()).isFalse();
        assertThat(append(group, null, Bulk.items(1)).expect(409).detail()).contains("cancelled");
    }

    @Test
    void repeatsOfTheUniqueFieldFailAcrossAppendsAndNoRoundSendsThem() {
        Group group = bulk.submit(20_000, "&open=true&uniqueBy=n");
        assertThat(append(group, null, "{\"m\":1}").expect(400).detail()).contains("n: needs text or a number");

        append(group, null, "{\"n\":7}\n{\"n\":\"new\"}\n{\"n\":\"new\"}").expect(202);
        group.control("close");

        assertThat(group.outcomes().subList(20_000, 20_003))
                .containsExactly(
                        "duplicate: n repeats that of item 7", "succeeded", "duplicate: n repeats that of item 20001");
        assertThat(group.control("retry-failed").get("round").asInt()).isEqualTo(1);
        assertThat(target.calls()).hasSize(20_001);
        assertThat(bulk.accepted(bulk.upload(
                                "&uniqueBy=n", Bulk.NDJSON, Bulk.items(2).repeat(2)))
                        .outcomes())
                .filteredOn("succeeded"::equals)
                .hasSize(2);
    }

    private static Response append(Group group, String key, String items) {
        return (key == null ? group.api() : group.api().withHeader("Idempotency-Key", key))
                .send("POST", group.path() + "/items", Bulk.NDJSON, items);
    }
}
