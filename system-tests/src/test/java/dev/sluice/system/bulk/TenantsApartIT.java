package dev.sluice.system.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Api;
import dev.sluice.testing.Customer;
import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.HttpTarget.Answer;
import dev.sluice.testing.Installation;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class TenantsApartIT {
    @AutoClose
    private final HttpTarget target = new HttpTarget();

    private final Customer customer = Installation.shared().newCustomer();

    private final Customer other = Installation.shared().newCustomer();
    private final Api admin = Installation.shared().admin();

    @ParameterizedTest
    @ValueSource(strings = {"perTenant", "own credentials", "the other's own credentials"})
    void anHoursRetryAfterStopsOneTenantUntilAnAdminReleasesIt(String apartBy) {
        target.behave(call -> call.path().contains(customer.name())
                ? new Answer(429, Map.of("Retry-After", "3600"), "")
                : Answer.of(200));
        Bulk bulk = Bulk.rest(
                customer,
                target,
                "'url': 'TARGET/{{tenant}}', 'auth': {'type': 'bearer'}, 'credentials': {'token': 't'}");
        boolean sharedPause = apartBy.startsWith("the other");
        if (apartBy.equals("perTenant")) {
            bulk.limit(Map.of("perTenant", Map.of()));
        } else {
            (sharedPause ? other : customer)
                    .api()
                    .put("/actions/" + bulk.action() + "/credentials", Map.of("token", "own"))
                    .ok();
        }
        Group stopped = bulk.submit(100);
        stopped.await("waitingReason", "retry-after");

        bulk.as(other).submit(100).awaitAllSucceeded();
        assertThat(pauses(bulk)).singleElement().satisfies(pause -> {
            assertThat(pause.get("tenant").stringValue(null)).isEqualTo(sharedPause ? null : customer.name());
            assertThat(Instant.parse(pause.get("until").asString()))
                    .isAfter(Instant.now().plusSeconds(3000));
        });
        assertThat(stopped.count("pending")).isEqualTo(100);

        target.behave(call -> Answer.of(200));
        String release = "/admin/resources/" + bulk.action() + "/release";
        assertThat(admin.post(release + "?tenant=" + other.name())
                        .ok()
                        .json()
                        .get("count")
                        .asInt())
                .isZero();
        assertThat(admin.post(release).ok().json().get("count").asInt()).isOne();
        stopped.awaitAllSucceeded();
        assertThat(pauses(bulk)).isEmpty();
    }

    @Test
    void eachTenantKeepsItsOwnLimitAndAllKeepTheResources() {
        Map<String, AtomicInteger> open = new ConcurrentHashMap<>();
        Map<String, Integer> peaks = new ConcurrentHashMap<>();
        target.behave(call -> {
            List<String> counted = List.of(call.path(), "all");
            counted.forEach(name -> peaks.merge(
                    name, open.computeIfAbsent(name, any -> new AtomicInteger()).incrementAndGet(), Math::max));
            Thread.sleep(30);
            counted.forEach(name -> open.get(name).decrementAndGet());
            return Answer.of(200);
        });
        Bulk bulk = Bulk.rest(customer, target, "'url': 'TARGET/{{tenant}}'");
        bulk.limit(Map.of("maxConcurrency", 5, "perTenant", Map.of("maxConcurrency", 3)));
        Stream.of(bulk, bulk, bulk.as(other), bulk.as(other))
                .map(one -> one.submit(60))
                .toList()
                .forEach(Group::awaitAllSucceeded);

        assertThat(peaks)
                .containsEntry("all", 5)
                .containsEntry("/" + customer.name(), 3)
                .containsEntry("/" + other.name(), 3);
        assertThat(admin.get("/admin/resources/" + bulk.action())
                        .json()
                        .at("/perTenant/maxConcurrency")
                        .asInt())
                .isEqualTo(3);
    }

    @Test
    void aTenantsRateHoldsOnlyThatTenant() {
        Bulk bulk = Bulk.rest(customer, target, "'url': 'TARGET/'");
        bulk.limit(Map.of("perTenant", Map.of("ratePerSecond", 0.001)));
        Group held = bulk.submit(5);
        held.await("waitingReason", "rate-limit");
        bulk.as(other).submit(1).awaitAllSucceeded();
        held.cancel();

        assertThat(target.calls()).hasSize(2);
    }

    private List<JsonNode> pauses(Bulk bulk) {
        return admin.all("/admin/pauses").stream()
                .filter(pause -> pause.get("resourceKey").asString().equals(bulk.action()))
                .toList();
    }
}
