package dev.sluice.system.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Customer;
import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.HttpTarget.Answer;
import dev.sluice.testing.Installation;
import dev.sluice.testing.Response;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AccountsIT {
    private static final String BEARER =
            "'url': 'TARGET/api', 'auth': {'type': 'bearer'}, 'credentials': {'token': 'shared-token'}";

    @AutoClose
    private final HttpTarget target = new HttpTarget();

    private final Customer customer = Installation.shared().newCustomer();
    private final String origin = "http://127.0.0.1:" + target.port();

    private Response save(Bulk bulk, Map<String, ?> credentials) {
        return bulk.api().put("/actions/" + bulk.action() + "/credentials", credentials);
    }

    private List<String> authorizations() {
        return target.calls().stream()
                .map(call -> call.headers().getFirst("Authorization"))
                .toList();
    }

    @Test
    void aGroupWhoseCredentialsAreDeletedNeverReachesTheSharedAccount() {
        Bulk bulk = Bulk.rest(customer, target, BEARER);
        bulk.limit(Map.of("ratePerSecond", 10));
        save(bulk, Map.of("token", "own-token")).ok();
        Group group = bulk.submit(200);
        Bulk.eventually(() -> group.count("succeeded") > 0);

        bulk.api().delete("/actions/" + bulk.action() + "/credentials").ok();
        group.await("status", "paused");
        bulk.api().post(group.path() + "/resume").expect(409);
        bulk.limit(Map.of());
        save(bulk, Map.of("token", "own-token")).ok();

        group.awaitAllSucceeded();
        assertThat(authorizations()).hasSize(200).containsOnly("Bearer own-token");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 29})
    void aRecordThatAloneAnswers401Fails(int bad) {
        target.behave(call -> Answer.of(call.json().get("n").asInt() == bad ? 401 : 200));
        Bulk bulk = Bulk.rest(customer, target, BEARER);
        bulk.limit(Map.of("maxConcurrency", 1));
        Group group = bulk.submit(30);

        assertThat(group.awaitEnd().get("succeeded").asInt()).isEqualTo(29);
        assertThat(group.results("").get(bad).get("errorCode").asString()).isEqualTo("http-401");
    }

    @Test
    void aTenantsHostStaysWithinThePatternsAndServesEveryActionOfTheConnection() {
        Bulk first = Bulk.rest(
                customer,
                target,
                "'url': '{{baseUrl}}/{{credentials.org}}/x?a={{item.a?}}&n={{item.n}}', 'auth': {'type': 'bearer'}, 'allowedHosts': ['"
                        + origin + "', '*.crm.example', 'http://*.0.2']");
        var second = new Bulk(customer, first.action() + "-2");
        second.register(
                        "{{baseUrl}}/envelope",
                        Map.of("credentialsOf", first.action(), "headers", Map.of("X-Org", "{{credentials.org}}")))
                .ok();

        for (String refused : List.of(
                "http://127.0.0.1:1",
                "http://acme.crm.example",
                "https://crm.example.other.example",
                "https://a.crm.example@other.example",
                "https://other.example/.crm.example",
                "https://other.example#.crm.example",
                "http://127.0.0.2:1",
                origin + "/a/../b")) {
            assertThat(save(first, Map.of("baseUrl", refused, "token", "t", "values", Map.of("org", "o")))
                            .status())
                    .as(refused)
                    .isEqualTo(400);
        }
        assertThat(save(first, Map.of("baseUrl", origin, "token", "t"))
                        .expect(400)
                        .detail())
                .contains("org");
        save(first, Map.of("baseUrl", origin + "/v2", "token", "own-token", "values", Map.of("org", "a b")))
                .ok();
        Stream.of(first, second).forEach(bulk -> bulk.submit(1).awaitAllSucceeded());

        assertThat(target.calls()).map(HttpTarget.Call::path).containsExactly("/v2/a%20b/x?n=0", "/v2/envelope");
        assertThat(authorizations()).containsOnly("Bearer own-token");
        assertThat(target.calls().get(1).headers().getFirst("X-Org")).isEqualTo("a b");
        customer.admin().delete("/admin/actions/" + first.action()).expect(409);
    }

    @Test
    void aNameThatLeadsToAPrivateAddressIsNotCalled() {
        Bulk bulk = Bulk.rest(customer, target, "'url': '{{baseUrl}}/x', 'allowedHosts': ['http://2130706*']");
        // The JDK reads this as 127.0.0.1, without asking a name server.
        save(bulk, Map.of("baseUrl", "http://2130706433:" + target.port())).ok();
        Group group = bulk.submit(1);

        group.await("status", "paused");
        assertThat(group.results("").get(0).get("errorCode").asString()).isEqualTo("address-refused");
        assertThat(target.calls()).isEmpty();
    }

    @Test
    void aRuleMakesASuccessAndSaysSoAndWaitingSpendsNoAttemptUntilMaxWait() {
        target.behave(call -> Answer.of(call.json().get("n").asInt() == 0 ? 409 : 429));
        Group group = Bulk.rest(
                        customer,
                        target,
                        "'url': 'TARGET/', 'replies': [{'status': 409, 'then': 'succeed'}], 'maxAttempts': 1, 'maxWait': '2s', 'retry': {'firstDelay': '100ms'}")
                .submit(2);

        assertThat(group.outcomes()).containsExactly("succeeded", "http-429: the target answered 429");
        assertThat(group.results("").get(0).get("rule").asString()).isEqualTo("rule 1 of replies");
        assertThat(target.calls()).hasSizeGreaterThan(2);
    }

    @Test
    void aQuotaHoldsOneTenantAndSaysUntilWhen() {
        Bulk small = Bulk.to(target, Map.of());
        Bulk large = small.as(customer);
        small.limit(Map.of("perTenant", Map.of("quota", Map.of("calls", 25, "per", "1d"))));
        String own = "/admin/resources/" + small.action() + "/tenants/";
        customer.admin()
                .put(own + customer.name(), Map.of("quota", Map.of("calls", 1000, "per", "1d")))
                .ok();

        Group held = small.submit(60);
        large.submit(60).awaitAllSucceeded();
        held.await("waitingReason", "quota");
        Bulk.eventually(() -> held.count("succeeded") == 25);

        assertThat(Instant.parse(held.read().get("waitingUntil").asString()))
                .isBetween(
                        Instant.now().plus(Duration.ofHours(23)), Instant.now().plus(Duration.ofHours(25)));
        assertThat(target.calls()).hasSize(85);
        customer.admin()
                .put(own + small.customer().name(), Map.of("quota", Map.of("calls", 60, "per", "1d")))
                .ok();
        held.awaitAllSucceeded();
    }
}
