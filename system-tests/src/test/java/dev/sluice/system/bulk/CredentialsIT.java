package dev.sluice.system.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Customer;
import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.HttpTarget.Answer;
import dev.sluice.testing.HttpTarget.Call;
import dev.sluice.testing.Installation;
import dev.sluice.testing.Response;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class CredentialsIT {
    private static final String OAUTH =
            "'url': 'TARGET/api', 'auth': {'type': 'oauth2', 'tokenUrl': 'TARGET/token', 'scope': 'read write'}, 'credentials': {'clientId': 'id', 'clientSecret': 'client-secret'}";
    private static final String BEARER =
            "'url': 'TARGET/api', 'maxAttempts': 1, 'auth': {'type': 'bearer'}, 'credentials': {'token': 'shared-token'}";

    @AutoClose
    private final HttpTarget target = new HttpTarget();

    private final Customer customer = Installation.shared().newCustomer();

    @Test
    void allWorkersShareATokenAndOneRenewalWhenItIsRevoked() {
        AtomicInteger valid = new AtomicInteger(1);
        AtomicInteger issued = new AtomicInteger();
        target.behave(call -> call.path().equals("/token")
                ? Answer.json(
                        200,
                        "{'access_token': 'token-%d', 'token_type': 'bearer', 'expires_in': 3600}"
                                .formatted(issued.incrementAndGet()))
                : Answer.of(authorization(call).equals("Bearer token-" + valid) ? 200 : 401));
        Bulk bulk = Bulk.rest(customer, target, OAUTH);
        bulk.submit(300).awaitAllSucceeded();
        valid.set(2);
        Group second = bulk.submit(300);
        second.awaitAllSucceeded();

        assertThat(issued).hasValue(2);
        assertThat(second.results("")).allMatch(result -> result.get("attempts").asInt() == 1);
        assertThat(target.calls().get(0).body()).isEqualTo("grant_type=client_credentials&scope=read+write");
        assertThat(authorization(target.calls().get(0))).isEqualTo("Basic aWQ6Y2xpZW50LXNlY3JldA==");
    }

    @Test
    void anExpiredTokenPausesTheGroupFailsNothingAndTellsTheTenant() {
        target.behave(call ->
                Answer.of(call.path().equals("/hook") || authorization(call).equals("Bearer own-token") ? 200 : 401));
        customer.admin()
                .put("/admin/tenants/" + customer.name(), Map.of("webhookUrl", target.url() + "hook"))
                .ok();
        Bulk bulk = Bulk.rest(customer, target, BEARER);
        int workersBefore = workers();
        Group group = bulk.submit(2000);
        group.await("status", "paused");

        assertThat(group.read().get("waitingReason").asString()).isEqualTo("credentials-refused");
        assertThat(group.count("pending")).isEqualTo(2000);
        // Earlier tests may have grown the pools, and every worker starts a call before the first refusal comes.
        assertThat(target.calls()).hasSizeLessThan(Math.max(200, Math.max(workersBefore, workers()) + 50));
        Bulk.eventually(
                () -> target.calls().stream().anyMatch(call -> call.body().contains("task_group.paused")));

        customer.api().put(credentials(bulk), Map.of("token", "own-token")).ok();
        assertThat(group.read().get("status").asString()).isNotEqualTo("paused");
        group.awaitAllSucceeded();
    }

    private int workers() {
        return customer.admin().get("/admin/partitions").items().stream()
                .mapToInt(partition -> partition.required("workers").asInt())
                .sum();
    }

    @Test
    void aRefusedClientPausesEvenAGroupOfOneItem() {
        target.behave(
                call -> Answer.json(400, "{'error': 'invalid_client', 'error_description': 'client-secret is wrong'}"));
        Group group = Bulk.rest(customer, target, OAUTH).submit(1);
        group.await("status", "paused");

        assertThat(group.results("").get(0).get("error").asString())
                .isEqualTo("the token server answered 400 (invalid_client)");
        assertThat(target.calls()).map(Call::path).containsOnly("/token");
        group.cancel();
    }

    @Test
    void eachTenantCallsWithItsOwnCredentialsAndNeverFallsBack() {
        Bulk shared = Bulk.rest(customer, target, BEARER);
        Bulk own = shared.as(Installation.shared().newCustomer());
        own.api()
                .put(credentials(own), Map.of("username", "u", "password", "p"))
                .expect(400);
        own.api().put(credentials(own), Map.of("token", "own-token\n")).expect(400);
        assertThat(own.api()
                        .put(credentials(own), Map.of("token", "own-token"))
                        .ok()
                        .body())
                .isEqualTo("{\"set\":true,\"authType\":\"bearer\"}");
        assertThat(shared.api().get(credentials(shared)).json().get("set").asBoolean())
                .isFalse();
        Stream.of(shared, own).forEach(bulk -> bulk.submit(1).awaitAllSucceeded());

        shared.define("'type': 'rest', 'url': '" + target.url()
                        + "', 'auth': {'type': 'basic'}, 'credentials': {'username': 'u', 'password': 'p'}")
                .ok();
        Group misfit = own.submit(1);
        misfit.await("status", "paused");
        assertThat(target.calls())
                .map(CredentialsIT::authorization)
                .containsExactly("Bearer shared-token", "Bearer own-token");

        own.api().delete(credentials(own)).expect(204);
        misfit.control("resume");
        misfit.awaitAllSucceeded();
    }

    @Test
    void aReplyCanBeSentBackAndNoSecretShowsEvenIfTheTargetQuotesIt() {
        target.behave(call -> Answer.json(
                403,
                "{'error': 'not with %s', 'key': '%s'}"
                        .formatted(authorization(call), call.headers().getFirst("X-Api-Key"))));
        Bulk bulk = Bulk.rest(
                customer,
                target,
                BEARER
                        + ", 'errorFrom': '/error', 'headers': {'X-Api-Key': 'header-key', 'Idempotency-Key': '{{id}}'}");
        String path = "/admin/actions/" + bulk.action();
        Response shown = customer.admin().get(path).ok();
        assertThat(customer.admin().put(path, shown.body()).ok().json()).isEqualTo(shown.json());
        Group group = bulk.submit(1);

        assertThat(group.outcomes()).containsExactly("http-403: not with Bearer ********");
        assertThat(target.calls().get(0).headers())
                .containsEntry("Authorization", List.of("Bearer shared-token"))
                .containsEntry("X-Api-Key", List.of("header-key"));
        assertThat(shown.json().at("/headers/Idempotency-Key").asString()).isEqualTo("{{id}}");
        assertThat(shown.body()
                        + group.results("")
                        + Installation.shared()
                                .admin()
                                .get("/admin/audit?q=" + bulk.action())
                                .items())
                .doesNotContain("shared-token", "header-key");
    }

    @Test
    void oneCredentialChangesAloneAndNoneIsDroppedUnasked() {
        String request = "'url': '" + target.url() + "', ";
        Bulk bulk = Bulk.rest(
                customer,
                target,
                request + "'auth': {'type': 'basic'}, 'credentials': {'username': 'a', 'password': 'p'}");
        bulk.define("'type': 'rest', " + request + "'auth': {'type': 'basic'}, 'credentials': {'username': 'b'}")
                .ok();
        bulk.submit(1).awaitAllSucceeded();
        bulk.api()
                .put(credentials(bulk), Map.of("username", "c", "password", "q"))
                .ok();
        bulk.api().put(credentials(bulk), Map.of("password", "r")).ok();
        bulk.submit(1).awaitAllSucceeded();

        assertThat(target.calls())
                .map(call -> new String(
                        Base64.getDecoder().decode(authorization(call).substring(6)), UTF_8))
                .containsExactly("b:p", "c:r");
        assertThat(bulk.define("'type': 'rest', " + request + "'auth': {'type': 'bearer'}")
                        .expect(400)
                        .detail())
                .contains("don't suit");

        bulk.define("'type': 'rest', " + request + "'auth': {'type': 'bearer'}, 'credentials': {'token': 't'}")
                .ok();
        assertThat(bulk.api().get(credentials(bulk)).json().has("fault")).isTrue();
        assertThat(bulk.define("'type': 'rest', " + request + "'auth': {'type': 'header', 'header': 'X-Key'}")
                        .ok()
                        .json()
                        .get("hasCredentials")
                        .asBoolean())
                .isTrue();
    }

    private static String credentials(Bulk bulk) {
        return "/actions/" + bulk.action() + "/credentials";
    }

    private static String authorization(Call call) {
        return call.headers().getFirst("Authorization");
    }
}
