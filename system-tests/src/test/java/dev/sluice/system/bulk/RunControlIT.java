package dev.sluice.system.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Customer;
import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.HttpTarget.Answer;
import dev.sluice.testing.Installation;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RunControlIT {
    @AutoClose
    private final HttpTarget target = new HttpTarget();

    private final Customer customer = Installation.shared().newCustomer();

    @ParameterizedTest
    @ValueSource(ints = {1, 20})
    void aRecordsItemsKeepTheirOrderThroughRetries(int batchSize) {
        OrderedTarget records = new OrderedTarget();
        target.behave(records);
        Bulk bulk = Bulk.to(
                customer,
                target.url(),
                Map.of("orderBy", "record", "batchSize", batchSize, "retry", Map.of("firstDelay", "100ms")));
        bulk.send(OrderedTarget.items(500)).awaitAllSucceeded();

        assertThat(records.outOfTurn).isEmpty();
        assertThat(bulk.upload("", "text/csv", "record,step\n1,0\n,1")
                        .expect(400)
                        .detail())
                .startsWith("line 3, record: needs text or a number");
    }

    @Test
    void aRecordThatWaitsForItsRetryHoldsNoOther() {
        target.behave(call -> Answer.of(call.json().get("index").asInt() == 0 ? 500 : 200));
        Group group = Bulk.to(customer, target.url(), Map.of("orderBy", "record", "retry", Map.of("firstDelay", "1h")))
                .send(OrderedTarget.items(50));
        group.await("succeeded", "147");
        group.await("waitingReason", "retrying");

        assertThat(group.results("?status=pending"))
                .map(result -> result.get("attempts").asInt())
                .containsExactly(1, 0, 0);
        group.cancel();
    }

    @ParameterizedTest
    @ValueSource(strings = {"100", "0.5%25"})
    void aBadRunPausesItselfAndEachResumeAllowsAsManyFailuresAgain(String limit) {
        target.behave(call -> Answer.of(400));
        Bulk bulk = Bulk.to(customer, target.url(), Map.of());
        // Calls in flight add to the failures, and earlier tests may have grown the pools.
        bulk.limit(Map.of("maxConcurrency", 64));
        Group group = bulk.submit(20_000, "&pauseAtFailures=" + limit);
        group.await("status", "paused");
        group.settledExecutions();
        int first = group.count("failed");
        assertThat(group.read().get("waitingReason").asString()).isEqualTo("too-many-failures");
        assertThat(first).isBetween(100, 600);

        group.control("resume");
        group.await("status", "paused");
        assertThat(group.count("failed") - first).isBetween(100, 600);

        target.behave(call -> Answer.of(200));
        group.control("resume");
        assertThat(group.awaitEnd().get("succeeded").asInt()).isGreaterThan(18_000);
    }

    @Test
    void callsThatWereInFlightAtAResumeDoNotPauseTheRunAgain() {
        CountDownLatch inFlight = new CountDownLatch(4);
        CountDownLatch resumed = new CountDownLatch(1);
        target.behave(call -> {
            inFlight.countDown();
            (call.json().get("index").asInt() < 2 ? inFlight : resumed).await();
            return Answer.of(400);
        });
        Group group = Bulk.to(customer, target.url(), Map.of()).submit(500, "&pauseAtFailures=2");
        group.await("status", "paused");

        target.behave(call -> Answer.of(200));
        group.control("resume");
        resumed.countDown();

        assertThat(group.awaitEnd().get("failed").asInt()).isBetween(4, 100);
    }

    @Test
    void fewerFailuresPauseNothingAndAMalformedLimitIsRefused() {
        target.behave(call -> Answer.of(call.json().get("index").asInt() < 9 ? 400 : 200));
        Bulk bulk = Bulk.to(customer, target.url(), Map.of());

        assertThat(bulk.submit(100, "&pauseAtFailures=10%25")
                        .awaitEnd()
                        .get("failed")
                        .asInt())
                .isEqualTo(9);
        Stream.of("0", "-1", "101%25", "ten", "1.5")
                .forEach(limit -> bulk.upload("&pauseAtFailures=" + limit, Bulk.NDJSON, "{}")
                        .expect(400));
    }
}
