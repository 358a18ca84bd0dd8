package dev.sluice.system.bulk;

import static org.awaitility.Awaitility.await;

import dev.sluice.testing.Api;
import dev.sluice.testing.Customer;
import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.Installation;
import dev.sluice.testing.Response;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** One customer with one action of its own. */
record Bulk(Customer customer, String action) {

    static final Duration PATIENCE = Duration.ofMinutes(2);
    static final String NDJSON = "application/x-ndjson";

    static Bulk to(Customer customer, String url, Map<String, ?> settings) {
        Bulk bulk = new Bulk(customer, "a-" + UUID.randomUUID());
        bulk.register(url, settings).ok();
        return bulk;
    }

    /** On the shared installation. */
    static Bulk to(HttpTarget target, Map<String, ?> settings) {
        return to(Installation.shared().newCustomer(), target.url(), settings);
    }

    /** An action with these fields, which are JSON in single quotes. {@code TARGET} stands for the target's address. */
    static Bulk rest(Customer customer, HttpTarget target, String fields) {
        Bulk bulk = new Bulk(customer, "a-" + UUID.randomUUID());
        bulk.define("'type': 'rest', " + fields.replace("TARGET/", target.url()))
                .ok();
        return bulk;
    }

    static String items(int count) {
        return IntStream.range(0, count).mapToObj(n -> "{\"n\":" + n + "}\n").collect(Collectors.joining());
    }

    static void eventually(Callable<Boolean> condition) {
        await().atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50))
                .until(condition);
    }

    Response register(String url, Map<String, ?> settings) {
        Map<String, Object> body = new HashMap<>(Map.of("type", "http", "url", url, "tenants", List.of("*")));
        body.putAll(settings);
        return customer.admin().put("/admin/actions/" + action, body);
    }

    Response define(String fields) {
        return customer.admin()
                .put("/admin/actions/" + action, ("{'tenants': ['*'], " + fields + "}").replace('\'', '"'));
    }

    Response preview(Object items) {
        return api().post("/task-groups/preview?action=" + action, items);
    }

    Group send(Object items) {
        return accepted(upload("", "application/json", items));
    }

    Bulk as(Customer other) {
        return new Bulk(other, action);
    }

    Api api() {
        return customer.api();
    }

    void limit(Map<String, ?> limits) {
        customer.admin().put("/admin/resources/" + action, limits).ok();
    }

    Response upload(String parameters, String contentType, Object body) {
        return api().send("POST", "/task-groups?action=" + action + parameters, contentType, body);
    }

    Group submit(int count) {
        return submit(count, "");
    }

    Group submit(int count, String parameters) {
        return accepted(upload(parameters, NDJSON, items(count)));
    }

    Group accepted(Response reply) {
        return new Group(api(), reply.expect(202).json().get("id").asString());
    }
}
