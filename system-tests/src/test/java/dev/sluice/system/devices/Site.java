package dev.sluice.system.devices;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.testing.Api;
import dev.sluice.testing.Customer;
import dev.sluice.testing.Events;
import dev.sluice.testing.Installation;
import dev.sluice.testing.Response;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.awaitility.core.ConditionFactory;
import tools.jackson.databind.JsonNode;

/** A tenant with devices. Closing it deletes them, so that nothing is polled after a test. */
record Site(Customer customer) implements AutoCloseable {

    static Site shared() {
        return new Site(Installation.shared().newCustomer());
    }

    static ConditionFactory patiently() {
        return await().atMost(Duration.ofMinutes(2)).pollInterval(Duration.ofMillis(100));
    }

    Api api() {
        return customer.api();
    }

    Api admin() {
        return customer.admin();
    }

    /** The settings are pairs of name and value, beyond those of the body. */
    void device(String name, Map<String, Object> body, Object... settings) {
        var all = new HashMap<>(body);
        for (int i = 0; i < settings.length; i += 2) {
            all.put((String) settings[i], settings[i + 1]);
        }
        admin().put("/devices/" + name, all).expect(200);
    }

    Response points(String device, String query, Object csv) {
        return api().send("PUT", "/devices/" + device + "/points?" + query, "text/csv", csv);
    }

    /** Holding registers by wire address. */
    void holding(String device, String csv) {
        points(device, "addressing=wire&table=holding&type=int16", csv).expect(200);
    }

    JsonNode awaitStatus(String device, String status) {
        return patiently()
                .until(
                        () -> api().get("/devices/" + device).json(),
                        view -> view.path("status").asString().equals(status));
    }

    Map<String, String> latest(String device) {
        return byPoint(api().all("/values/latest?device=" + device));
    }

    void awaitLatest(String device, Map<String, String> expected) {
        patiently().untilAsserted(() -> assertThat(latest(device)).containsAllEntriesOf(expected));
    }

    List<JsonNode> history(String device, String point) {
        Instant now = Instant.now();
        return api().all("/values/history?device=%s&point=%s&from=%s&to=%s"
                .formatted(device, Api.encode(point), now.minusSeconds(3600), now.plusSeconds(60)));
    }

    /** Each point's last value as text, or its quality if that is not good. */
    static Map<String, String> byPoint(Collection<JsonNode> values) {
        return values.stream()
                .collect(Collectors.toMap(
                        value -> value.get("point").asString(),
                        value -> value.get(value.get("quality").asString().equals("good") ? "value" : "quality")
                                .asString(),
                        (earlier, later) -> later));
    }

    /** Waits until the values show as latest, in history, and on the live and the durable channel. */
    void awaitEverywhere(String device, Map<String, String> expected) {
        api().put(
                        "/subscriptions/all",
                        Map.of(
                                "points",
                                List.of(Map.of("device", device, "point", "*")),
                                "deliveryReliability",
                                "both"))
                .ok();
        api().put("/subscriptions/all/groups/reader", Map.of("startFrom", "earliest"))
                .ok();
        awaitLatest(device, expected);
        try (Events live = api().events("/subscriptions/all/live")) {
            // The first event is only a snapshot.
            patiently()
                    .untilAsserted(() -> assertThat(byPoint(live.received().stream()
                                    .skip(1)
                                    .flatMap(JsonNode::valueStream)
                                    .toList()))
                            .isEqualTo(expected));
        }
        patiently()
                .untilAsserted(() -> assertThat(byPoint(api().post(
                                        "/subscriptions/all/groups/reader/pull",
                                        Map.of("consumer", "test", "wait", "1s"))
                                .ok()
                                .json()
                                .get("deliveries")
                                .valueStream()
                                .flatMap(delivery -> delivery.get("values").valueStream())
                                .toList()))
                        .isEqualTo(expected));
        patiently()
                .untilAsserted(() -> assertThat(byPoint(expected.keySet().stream()
                                .flatMap(point -> history(device, point).stream())
                                .toList()))
                        .isEqualTo(expected));
        api().delete("/subscriptions/all/groups/reader").ok();
        api().delete("/subscriptions/all").ok();
    }

    /** Returns the id of the group. */
    String submit(List<? extends Map<String, ?>> writes) {
        return api().post("/task-groups?action=point-write", writes)
                .expect(202)
                .json()
                .get("id")
                .asString();
    }

    List<JsonNode> results(String group) {
        patiently()
                .until(() -> api().get("/task-groups/" + group + "?wait=5s")
                        .json()
                        .get("status")
                        .asString()
                        .equals("completed"));
        return api().get("/task-groups/" + group + "/results").lines();
    }

    JsonNode write(String device, String point, Object value) {
        return results(submit(List.of(Map.of("device", device, "point", point, "value", value))))
                .get(0);
    }

    /** The error code of a result, or "succeeded". */
    static String outcome(JsonNode result) {
        return result.path("errorCode").stringValue(result.get("status").asString());
    }

    @Override
    public void close() {
        api().all("/devices").stream()
                .filter(device -> device.get("tenant").asString().equals(customer.name()))
                .forEach(device -> admin().delete(
                                "/devices/" + Api.encode(device.get("name").asString())));
    }
}
