package dev.sluice.system.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.HttpTarget.Answer;
import dev.sluice.testing.Response;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class ControlIT {

    private final Turnstile turnstile = new Turnstile();
    private final HttpTarget target = new HttpTarget(turnstile);
    private final Bulk bulk = Bulk.to(target, Map.of("timeout", "5m"));

    @AfterEach
    void closeTarget() {
        target.close();
    }

    @Test
    void aPausedGroupStartsNothingAndResumesWithoutRepeats() {
        target.behave(Turnstile.taking(5));
        bulk.limit(Map.of("ratePerSecond", 20));
        Group group = bulk.submit(3000);
        group.awaitProgress(1);

        assertThat(group.control("pause").get("status").asString()).isEqualTo("paused");
        assertThat(group.settledExecutions()).containsExactly("STOPPED");
        int delivered = target.calls().size();
        bulk.limit(Map.of());
        bulk.submit(10).awaitAllSucceeded();

        assertThat(target.calls()).hasSize(delivered + 10);
        assertThat(group.count("succeeded")).isEqualTo(delivered);
        assertThat(group.results("?status=pending")).hasSize(3000 - delivered);
        group.control("resume");
        group.awaitAllSucceeded();
        assertThat(target.calls()).hasSize(3010);
        assertThat(group.settledExecutions()).containsExactly("STOPPED", "COMPLETED");
        bulk.api().post(group.path() + "/pause").expect(409);
    }

    @Test
    void cancelLetsCallsInFlightFinishAndAccountsForEveryItem() {
        bulk.limit(Map.of("maxConcurrency", 3));
        Group group = bulk.submit(2000);
        turnstile.awaitOpen(3);

        JsonNode draining = group.control("cancel");
        bulk.api().post(group.path() + "/retry-failed").expect(409);
        bulk.limit(Map.of("paused", true));
        turnstile.letAllPass();
        JsonNode ended = group.awaitEnd();

        assertThat(draining.get("status").asString()).isEqualTo("cancelled");
        assertThat(draining.get("finishedAt").isNull()).isTrue();
        int delivered = target.calls().size();
        assertThat(List.of(
                        ended.get("succeeded").asInt(),
                        ended.get("cancelled").asInt(),
                        ended.get("pending").asInt()))
                .containsExactly(delivered, 2000 - delivered, 0);
        assertThat(group.results("?status=cancelled")).hasSize(2000 - delivered).hasSizeGreaterThan(1900);
        assertThat(group.control("cancel")).isEqualTo(ended);
        assertThat(group.settledExecutions()).containsExactly("STOPPED");
        assertThat(group.exitCodes()).containsExactly("CANCELLED");
        group.assertExecutionsAddUp();
    }

    @ParameterizedTest
    @ValueSource(ints = {500, 5000})
    void aCancelAfterAPauseIsInTheExecutions(int items) {
        target.behave(call -> Answer.of(call.json().get("index").asInt() % 2 == 0 ? 400 : 200));
        bulk.limit(Map.of("ratePerSecond", 20));
        Group group = bulk.submit(items);
        group.awaitProgress(3);
        group.control("pause");
        group.settledExecutions();

        group.cancel();

        assertThat(group.exitCodes()).containsExactly("STOPPED", "CANCELLED");
        group.assertExecutionsAddUp();
    }

    @Test
    void retryFailedRunsOnlyTheFailedItemsUnderTheirOldIds() {
        target.behave(call -> Answer.of(call.json().get("index").asInt() % 400 == 1 ? 400 : 200));
        Group group = bulk.submit(1000);
        assertThat(group.awaitEnd().get("failed").asInt()).isEqualTo(3);
        List<String> failedIds = target.calls().stream()
                .filter(call -> call.json().get("index").asInt() % 400 == 1)
                .map(HttpTarget.Call::id)
                .toList();
        target.behave(call -> Answer.of(200));

        JsonNode reopened = group.control("retry-failed");

        assertThat(List.of(
                        reopened.get("round").asInt(), reopened.get("pending").asInt()))
                .containsExactly(2, 3);
        group.awaitAllSucceeded();
        assertThat(target.calls().stream().skip(1000).map(HttpTarget.Call::id))
                .containsExactlyInAnyOrderElementsOf(failedIds);
        assertThat(group.results(""))
                .allMatch(result -> result.get("attempts").asInt() == 1
                        && result.get("errorCode").isNull());
        assertThat(group.settledExecutions()).containsExactly("COMPLETED", "COMPLETED");
        assertThat(group.control("retry-failed").get("round").asInt()).isEqualTo(2);
    }

    @Test
    void retryFailedLeavesCancelledItemsCancelled() {
        target.behave(call -> Answer.of(400));
        bulk.limit(Map.of("ratePerSecond", 10));
        Group group = bulk.submit(5000);
        Bulk.eventually(() -> group.count("failed") > 0);
        group.cancel();
        int failed = group.count("failed");
        target.behave(call -> Answer.of(200));

        group.control("retry-failed");

        assertThat(group.awaitEnd().get("succeeded").asInt()).isEqualTo(failed);
        assertThat(group.read().get("status").asString()).isEqualTo("cancelled");
        assertThat(group.results("?status=cancelled")).hasSize(5000 - failed).hasSize(group.count("cancelled"));
        assertThat(target.calls()).hasSize(2 * failed);
    }

    @Test
    void aScheduledGroupIsMovedOrStartedEarlyAndARunningOneChangesItsPriority() {
        Group group = bulk.submit(50, "&startAt=2999-01-01T00:00:00Z&name=first");
        Function<String, Response> patch =
                body -> bulk.api().send("PATCH", group.path(), "application/json", body.replace('\'', '"'));

        assertThat(patch.apply("{'startAt': '2998-01-01T00:00:00Z'}").ok().body())
                .contains("\"scheduled\"", "2998-01-01", "\"first\"");
        patch.apply("{'startAt': null}").ok();
        group.await("status", "running");
        patch.apply("{'startAt': null}").ok();
        patch.apply("{'startAt': '2998-01-01T00:00:00Z'}").expect(409);
        assertThat(patch.apply("{'priority': 'high', 'name': 'second'}").ok().body())
                .contains("\"high\"", "\"second\"");
        turnstile.letAllPass();
        group.awaitAllSucceeded();
        assertThat(target.calls()).hasSize(50);
    }

    @Test
    void aScheduledGroupWaitsForItsTime() {
        turnstile.letAllPass();
        Group far = bulk.submit(1, "&startAt=2999-01-01T00:00:00Z");
        Group near = bulk.submit(1, "&startAt=" + Instant.now().plusSeconds(2));

        near.awaitAllSucceeded();

        assertThat(Instant.parse(near.read().get("startedAt").asString()))
                .isAfterOrEqualTo(Instant.parse(near.read().get("startAt").asString()));
        far.control("pause");
        assertThat(far.control("resume").get("status").asString()).isEqualTo("scheduled");
        assertThat(bulk.api()
                        .get(far.path() + "?wait=100ms")
                        .json()
                        .get("status")
                        .asString())
                .isEqualTo("scheduled");
        assertThat(far.control("cancel").get("cancelled").asInt()).isEqualTo(1);
        assertThat(target.calls()).hasSize(1);
    }
}
