package dev.sluice.system.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import dev.sluice.system.Project;
import dev.sluice.testing.Customer;
import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.HttpTarget.Answer;
import dev.sluice.testing.HttpTarget.Call;
import dev.sluice.testing.Installation;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The manual's recipes, each against a stand-in for its service. */
class RecipesIT {
    private static final JsonMapper JSON = JsonMapper.shared();

    @AutoClose
    private final HttpTarget target = new HttpTarget();

    private final Customer customer = Installation.shared().newCustomer();
    private final AtomicInteger calls = new AtomicInteger();
    private final String origin = "http://127.0.0.1:" + target.port();

    private Bulk recipe(String name, Map<String, ?> shared, Map<String, ?> own) {
        String manual = contentOf(Project.file("docs/recipes.md").toFile(), UTF_8);
        String text = manual.substring(manual.indexOf("## " + name)).split("```(json)?", 3)[1];
        assertThat(JSON.readTree(text))
                .isEqualTo(JSON.readTree(Project.file("platform-app/src/main/resources/static/console/recipes.json"))
                        .get(name));
        ObjectNode action = (ObjectNode)
                JSON.readTree(text.replaceAll("https://[a-z.]+", origin).replaceAll("\\*\\.[a-z.]+", origin));
        action.putPOJO("retry", Map.of("firstDelay", "20ms"))
                .put("maxAttempts", 2)
                .putPOJO("credentials", shared.isEmpty() ? null : shared);
        var bulk = new Bulk(customer, name + "-" + customer.name());
        customer.admin().put("/admin/actions/" + bulk.action(), action).ok();
        customer.api().put("/actions/" + bulk.action() + "/credentials", own).ok();
        return bulk;
    }

    private static List<Map<String, ?>> items(int count, IntFunction<Map<String, ?>> item) {
        return IntStream.range(0, count).<Map<String, ?>>mapToObj(item).toList();
    }

    private static List<String> failures(Group group) {
        group.awaitEnd();
        return group.results("?status=failed").stream()
                .map(result -> result.get("index") + " " + result.get("error").asString())
                .toList();
    }

    private static String header(Call call, String name) {
        return String.valueOf(call.headers().getFirst(name));
    }

    @Test
    void salesforce() {
        Set<String> locked = ConcurrentHashMap.newKeySet();
        target.behave(call -> {
            if (call.path().endsWith("/token")) {
                return Answer.json(200, "{'access_token': 'session-id', 'token_type': 'Bearer', 'issued_at': '1'}");
            }
            if (calls.incrementAndGet() <= 8) {
                return Answer.json(
                        403, "[{'errorCode': 'REQUEST_LIMIT_EXCEEDED', 'message': 'TotalRequests Limit exceeded.'}]");
            }
            return Answer.json(
                    200,
                    call.json()
                            .get("records")
                            .valueStream()
                            .map(record -> record.get("id").asString())
                            .map(id -> id.equals("7")
                                    ? "{'success': false, 'errors': [{'statusCode': 'MALFORMED_ID', 'message': 'bad id'}]}"
                                    : id.equals("9") && locked.add(id)
                                            ? "{'success': false, 'errors': [{'statusCode': 'UNABLE_TO_LOCK_ROW'}]}"
                                            : "{'success': true, 'errors': []}")
                            .collect(Collectors.joining(",", "[", "]")));
        });
        Bulk bulk =
                recipe("Salesforce", Map.of(), Map.of("baseUrl", origin, "clientId", "id", "clientSecret", "secret"));

        assertThat(failures(bulk.send(items(500, n -> Map.of("id", "" + n, "title", n == 0 ? " " : "Chief")))))
                .containsExactly("7 bad id");
        assertThat(target.calls()).map(Call::body).anyMatch(body -> body.contains("\"id\":\"0\"},"));
    }

    @Test
    void shopify() {
        target.behave(call -> {
            if (call.path().endsWith("/access_token")) {
                return call.body().contains("client_secret=secret")
                        ? Answer.json(
                                200, "{'access_token': 'shop-token', 'scope': 'write_products', 'expires_in': 86399}")
                        : Answer.of(400);
            }
            if (!header(call, "X-Shopify-Access-Token").equals("shop-token")) {
                return Answer.of(401);
            }
            int number = calls.incrementAndGet();
            if (number > 20 && number < 120) {
                calls.addAndGet(3);
                return Answer.json(200, "{'errors': [{'message': 'Throttled', 'extensions': {'code': 'THROTTLED'}}]}");
            }
            return Answer.json(
                    200,
                    "{'data': {'tagsAdd': {'userErrors': [%s]}}}"
                            .formatted(
                                    call.json().at("/variables/id").asString().equals("3")
                                            ? "{'message': 'no such product'}"
                                            : ""));
        });
        Bulk bulk = recipe(
                "Shopify", Map.of(), Map.of("baseUrl", origin + "/", "clientId", "id", "clientSecret", "secret"));

        assertThat(failures(bulk.send(items(100, n -> Map.of("id", "" + n, "tag", "sale")))))
                .containsExactly("3 no such product");
    }

    @Test
    void hubSpot() {
        target.behave(call -> {
            if (call.path().endsWith("/token")) {
                return call.body().contains("refresh_token=granted")
                                && call.body().contains("client_id=app")
                        ? Answer.json(
                                200, "{'access_token': 'portal-token', 'refresh_token': 'granted', 'expires_in': 1800}")
                        : Answer.of(400);
            }
            if (call.body().contains("no-address")) {
                return Answer.json(
                        400,
                        "{'status': 'error', 'message': 'Property values were not valid', 'category': 'VALIDATION_ERROR'}");
            }
            List<String> ids = call.json()
                    .get("inputs")
                    .valueStream()
                    .map(input -> input.get("id").asString())
                    .toList();
            String results = ids.stream()
                    .filter(id -> !id.equals("42"))
                    .map("{'id': '%s'}"::formatted)
                    .collect(Collectors.joining(","));
            return ids.contains("42")
                    ? Answer.json(
                            207,
                            "{'results': [" + results
                                    + "], 'errors': [{'message': 'not found', 'context': {'ids': ['42']}}]}")
                    : Answer.json(200, "{'results': [" + results + "]}");
        });
        Bulk bulk = recipe(
                "HubSpot", Map.of("clientId", "app", "clientSecret", "secret"), Map.of("refreshToken", "granted"));
        String invalid = " the target answered 400: Property values were not valid (rule 1 of replies)";

        assertThat(failures(bulk.send(items(
                        300, n -> Map.of("id", "" + n, "email", n % 130 == 5 ? "no-address" : n + "@mail.example")))))
                .containsExactly("5" + invalid, "42 not found", "135" + invalid, "265" + invalid);
        assertThat(target.calls()).hasSizeLessThan(50);
    }

    @Test
    void gitHub() {
        AtomicLong resetAt = new AtomicLong();
        target.behave(call -> {
            long now = Instant.now().getEpochSecond();
            if (calls.incrementAndGet() == 10) {
                resetAt.set(now + 3);
            }
            boolean limited = now < resetAt.get();
            Map<String, String> limits = Map.of(
                    "x-ratelimit-remaining",
                    limited ? "0" : "4000",
                    "x-ratelimit-reset",
                    "" + (limited ? resetAt.get() : now + 3600));
            return limited || call.path().contains("/issues/4/")
                    ? new Answer(403, limits, "{\"message\": \"Not accessible\"}")
                    : new Answer(200, limits, "[]");
        });
        Bulk bulk = recipe("GitHub", Map.of(), Map.of("token", "personal-token"));

        assertThat(failures(bulk.send(
                        items(400, n -> Map.of("owner", "acme", "repo", "app", "number", n, "label", "stale")))))
                .containsExactly("4 Not accessible");
        assertThat(target.calls()).hasSizeLessThan(600);
    }

    @Test
    void slack() {
        target.behave(call -> Answer.json(
                200,
                !header(call, "Authorization").equals("Bearer new-token")
                        ? "{'ok': false, 'error': 'token_revoked'}"
                        : call.json().get("channel").asString().equals("C2")
                                ? "{'ok': false, 'error': 'channel_not_found'}"
                                : "{'ok': true}"));
        Bulk bulk = recipe("Slack", Map.of(), Map.of("token", "old-token"));
        Group group = bulk.send(items(20, n -> Map.of("channel", "C" + n, "text", "Hello")));
        group.await("status", "paused");

        customer.api()
                .put("/actions/" + bulk.action() + "/credentials", Map.of("token", "new-token"))
                .ok();

        assertThat(failures(group)).containsExactly("2 channel_not_found");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void stripe(boolean keyIsOnlyTheId) {
        Map<String, Answer> byKey = new ConcurrentHashMap<>();
        target.behave(call -> byKey.computeIfAbsent(
                header(call, "Idempotency-Key"),
                any -> calls.incrementAndGet() == 1
                        ? Answer.json(402, "{'error': {'message': 'Insufficient funds'}}")
                        : Answer.json(200, "{'id': 're_1'}")));
        Bulk bulk = recipe("Stripe", Map.of(), Map.of("token", "secret-key"));
        if (keyIsOnlyTheId) {
            String path = "/admin/actions/" + bulk.action();
            customer.admin()
                    .put(
                            path,
                            ((ObjectNode) customer.admin().get(path).json())
                                    .putPOJO("headers", Map.of("Idempotency-Key", "{{id}}")))
                    .ok();
        }
        Group group = bulk.send(List.of(Map.of("payment", "pi_1", "amount", 500)));
        assertThat(failures(group)).containsExactly("0 Insufficient funds");

        group.control("retry-failed");

        group.awaitAllSucceeded();
        assertThat(target.calls()).map(Call::body).containsOnly("payment_intent=pi_1&amount=500");
    }
}
