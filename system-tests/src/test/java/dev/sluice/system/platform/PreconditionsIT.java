package dev.sluice.system.platform;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.sluice.testing.Api;
import dev.sluice.testing.Customer;
import dev.sluice.testing.Installation;
import dev.sluice.testing.Response;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.node.ObjectNode;

class PreconditionsIT {
    private static final String POINTS = "'points': [{'device': '*', 'point': '*'}]";

    private final Customer customer = Installation.shared().newCustomer();
    private final Api admin = customer.admin();

    private static String json(String text) {
        return text.replace('\'', '"');
    }

    static Stream<Arguments> settings() {
        return Stream.of(
                arguments("/devices/", "{'protocol': 'push'}", "enabled", false),
                arguments("/device-templates/", "{'protocol': 'push'}", "protocol", "mqtt"),
                arguments("/alarm-rules/", "{'condition': 'bad-quality', " + POINTS + "}", "severity", "info"),
                arguments("/subscriptions/", "{'deliveryReliability': 'both', " + POINTS + "}", "retention", "2d"),
                arguments("/subscriptions/parent/groups/", "{'startFrom': 'latest'}", "maxDeliveries", 9),
                arguments(
                        "/schedules/",
                        "{'action': 'point-write', 'cron': '0 0 29 2 *', 'timeZone': 'UTC', 'items': [{'device': 'd', 'point': 'p', 'value': 1}]}",
                        "enabled",
                        false),
                arguments(
                        "/admin/actions/",
                        "{'type': 'http', 'url': 'http://127.0.0.1:1/', 'tenants': []}",
                        "maxAttempts",
                        2),
                arguments("/admin/resources/", "{}", "paused", true),
                arguments("/admin/people/person@", "{}", "admin", true));
    }

    @ParameterizedTest
    @MethodSource("settings")
    void aNameIsTakenOnceAndAStaleEditChangesNothing(String collection, String body, String field, Object other) {
        admin.put("/subscriptions/parent", json("{'deliveryReliability': 'durable', " + POINTS + "}"))
                .ok();
        String path = collection + customer.name();
        admin.withHeader("If-Match", "*").put(path, json(body)).expect(412);
        admin.withHeader("If-None-Match", "*").put(path, json(body)).ok();
        assertThat(admin.withHeader("If-None-Match", "*")
                        .put(path, json(body))
                        .expect(412)
                        .detail())
                .startsWith("That name is taken");
        Response read = admin.get(path).ok();
        Api editor = admin.withHeader("If-Match", read.header("ETag"));

        assertThat(editor.put(path, read.body()).ok().header("ETag")).isEqualTo(read.header("ETag"));
        String edited = editor.put(path, ((ObjectNode) read.json()).putPOJO(field, other))
                .ok()
                .header("ETag");
        editor.put(path, read.body()).expect(412);
        editor.delete(path).expect(412);
        admin.put(path, ((ObjectNode) read.json()).put(nameField(collection), "another"))
                .expect(400);

        assertThat(admin.get(path).json().get(field).asString()).isEqualTo(other.toString());
        admin.withHeader("If-Match", "W/" + edited).delete(path).expect(204);
    }

    private static String nameField(String collection) {
        return Map.of("/admin/resources/", "resourceKey", "/admin/people/person@", "email")
                .getOrDefault(collection, "name");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "/admin/actions/NAME|{'type': 'http', 'url': 'http://127.0.0.1:1/', 'tenants': [], 'headers': {'X-Api-Key': 'SECRET'}}",
                "/admin/actions/NAME|{'type': 'rest', 'url': 'http://127.0.0.1:1/', 'tenants': [], 'auth': {'type': 'bearer'}, 'credentials': {'token': 'SECRET'}}",
                "/admin/tenants/NAME|{'webhookUrl': 'http://127.0.0.1:1/', 'webhookSecret': 'SECRET'}",
                "/devices/d|{'protocol': 'mqtt', 'host': '127.0.0.1', 'enabled': false, 'username': 'u', 'password': 'SECRET'}"
            })
    void twoWhoChangeASecretConflict(String route, String body) {
        String path = route.replace("NAME", customer.name());
        Api editor =
                admin.withHeader("If-Match", admin.put(path, json(body)).ok().header("ETag"));

        editor.put(path, json(body.replace("SECRET", "first"))).ok();
        editor.put(path, json(body.replace("SECRET", "second"))).expect(412);
    }

    @Test
    void aPauseAndTheLimitsChangeApart() {
        String path = "/admin/resources/" + customer.name();
        admin.post(path + "/pause").expect(404);
        admin.put(path, Map.of("ratePerSecond", 5)).ok();

        assertThat(admin.put(path, Map.of("paused", true)).ok().body()).contains("\"ratePerSecond\":5");
        assertThat(admin.put(path, Map.of("ratePerSecond", 6)).ok().body()).contains("\"paused\":true");
        assertThat(admin.post(path + "/resume").ok().body()).contains("\"ratePerSecond\":6", "\"paused\":false");
    }

    @Test
    void ofManyWhoAddOneNameAtOnceOneSucceeds() {
        Api adder = admin.withHeader("If-None-Match", "*");
        Executor threads = task -> new Thread(task).start();

        List<CompletableFuture<Integer>> tries = IntStream.range(0, 10)
                .mapToObj(n -> CompletableFuture.supplyAsync(
                        () -> adder.put("/devices/raced", Map.of("protocol", "push"))
                                .status(),
                        threads))
                .toList();

        assertThat(tries.stream().map(CompletableFuture::join))
                .containsOnly(200, 412)
                .containsOnlyOnce(200);
    }

    @Test
    void aConditionThatARouteWouldIgnoreIsRefused() {
        admin.put("/devices/d", Map.of("protocol", "push")).ok();

        admin.withHeader("If-Match", "\"stale\"")
                .send("PUT", "/devices/d/points", "text/csv", "name\np")
                .expect(400);
    }
}
