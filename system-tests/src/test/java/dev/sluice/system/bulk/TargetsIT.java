package dev.sluice.system.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.local.Ports;
import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.HttpTarget.Answer;
import dev.sluice.testing.Installation;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TargetsIT {

    private final HttpTarget target = new HttpTarget();
    private final Bulk bulk = Bulk.to(target, Map.of("timeout", "5m"));

    @AfterEach
    void closeTarget() {
        target.close();
    }

    @Test
    void maxConcurrencyHoldsAcrossPartitions() {
        Turnstile turnstile = new Turnstile();
        target.behave(turnstile);
        bulk.limit(Map.of("maxConcurrency", 5));
        List<Group> groups = Stream.generate(() -> bulk.submit(50)).limit(12).toList();

        turnstile.awaitOpen(5);
        groups.forEach(group -> group.await("waitingReason", "concurrency-limit"));
        turnstile.letAllPass();

        groups.forEach(Group::awaitAllSucceeded);
        assertThat(turnstile.peak()).isEqualTo(5);
    }

    @Test
    void aRateIsNeverExceededAndIsSharedByTenantNotByGroup() {
        Bulk modest = bulk.as(Installation.shared().newCustomer());
        bulk.limit(Map.of("paused", true));
        List<Group> groups = new ArrayList<>(
                Stream.generate(() -> bulk.submit(200)).limit(50).toList());
        Group only = modest.submit(2000);
        only.await("waitingReason", "resource-paused");
        assertThat(target.calls()).isEmpty();

        long start = System.nanoTime();
        bulk.limit(Map.of("ratePerSecond", 100, "paused", false));
        Bulk.eventually(() -> target.calls().size() >= 500);
        List<HttpTarget.Call> calls = target.calls();

        assertThat(calls.size()).isLessThanOrEqualTo((int) (6 + 100 * (System.nanoTime() - start) / 1e9));
        assertThat(calls.subList(100, 500).stream()
                        .filter(call -> call.body().contains(only.id()))
                        .count())
                .isBetween(178L, 222L);
        only.await("waitingReason", "rate-limit");
        groups.add(only);
        groups.forEach(Group::cancel);
    }

    @Test
    void retryAfterPausesTheResourceAndSpendsNoAttempt() {
        bulk.register(target.url(), Map.of("maxAttempts", 1)).ok();
        AtomicInteger seen = new AtomicInteger();
        target.behave(
                call -> seen.incrementAndGet() <= 2 ? new Answer(429, Map.of("Retry-After", "1"), "") : Answer.of(200));
        Group patient = bulk.submit(1);
        patient.awaitAllSucceeded();
        assertThat(patient.results("").get(0).get("attempts").asInt()).isEqualTo(1);

        String inAnHour = DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss 'GMT'", Locale.US)
                .format(ZonedDateTime.now(ZoneOffset.UTC).plusHours(1));
        target.behave(call -> new Answer(503, Map.of("Retry-After", inAnHour), ""));
        Group first = bulk.submit(1);
        first.await("waitingReason", "retry-after");
        Group other = bulk.as(Installation.shared().newCustomer()).submit(100);
        other.await("waitingReason", "retry-after");

        assertThat(target.calls()).hasSize(4);
        first.cancel();
        other.cancel();
        assertThat(first.results("?status=cancelled")).hasSize(1);
    }

    @Test
    void aTargetThatIsDownCostsNoItemItsAttempts() {
        bulk.register(target.url(), Map.of("maxAttempts", 2)).ok();
        target.behave(call -> Answer.of(502));
        Group group = bulk.submit(2000);
        group.await("waitingReason", "target-down");
        int beforeProbing = target.calls().size();
        Bulk.eventually(() -> target.calls().size() >= beforeProbing + 4);

        target.behave(call -> Answer.of(200));

        group.awaitAllSucceeded();
        assertThat(target.calls()).hasSizeLessThan(2700);
    }

    @ParameterizedTest
    @CsvSource({"1,503", "3,502", "20,503", "20,500", "400,503"})
    void aSmallGroupWaitsForItsTargetAsALargeOneDoes(int items, int status) {
        bulk.register(target.url(), Map.of("maxAttempts", 2)).ok();
        target.behave(call -> Answer.of(status));
        Group group = bulk.submit(items);
        group.await("waitingReason", "target-down");
        int beforeProbing = target.calls().size();
        Bulk.eventually(() -> target.calls().size() >= beforeProbing + 3);

        assertThat(group.read().get("waitingReason").asString()).isEqualTo("target-down");
        target.behave(call -> Answer.of(200));
        group.awaitAllSucceeded();
    }

    @Test
    void aTargetThatCannotBeReachedIsDown() {
        bulk.register("http://127.0.0.1:" + Ports.free() + "/", Map.of()).ok();
        Group group = bulk.submit(1);

        group.await("waitingReason", "target-down");

        assertThat(group.results("?status=pending").get(0).get("errorCode").asString())
                .isEqualTo("unreachable");
        group.cancel();
    }

    @Test
    void aGroupWithOnlyRetriesLeftSaysSo() {
        bulk.register(target.url(), Map.of("maxAttempts", 100)).ok();
        target.behave(call -> Answer.of(500));
        Group group = bulk.submit(1);

        group.await("waitingReason", "retrying");

        assertThat(group.results("?status=pending").get(0).get("errorCode").asString())
                .isEqualTo("http-500");
        group.cancel();
    }
}
