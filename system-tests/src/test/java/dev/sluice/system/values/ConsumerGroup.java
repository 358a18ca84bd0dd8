package dev.sluice.system.values;

import static dev.sluice.system.values.Site.body;
import static dev.sluice.system.values.Site.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Api;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** A client of one consumer group. */
record ConsumerGroup(Api api, String path) {

    static List<JsonNode> valuesOf(Collection<JsonNode> deliveries) {
        return deliveries.stream()
                .flatMap(delivery -> delivery.required("values").values().stream())
                .toList();
    }

    JsonNode pull(String consumer, int max, String wait) {
        return api.post(path + "/pull", Map.of("consumer", consumer, "max", max, "wait", wait))
                .ok()
                .json();
    }

    /** Waits for one delivery. */
    JsonNode take(String consumer) {
        return pull(consumer, 1, "60s").required("deliveries").required(0);
    }

    /** Whatever can be delivered at once. */
    List<JsonNode> available() {
        return List.copyOf(pull("poller", 1000, "0s").required("deliveries").values());
    }

    long send(String verb, Collection<JsonNode> deliveries, Object... settings) {
        List<String> ids = deliveries.stream()
                .map(delivery -> delivery.required("id").asString())
                .toList();
        return api.post(path + "/" + verb, body(Map.of("ids", ids), settings))
                .ok()
                .json()
                .required("count")
                .longValue();
    }

    /** Pulls and acknowledges until it has this many values. */
    List<JsonNode> consume(int count) {
        var values = new ArrayList<JsonNode>();
        eventually().until(() -> {
            Collection<JsonNode> deliveries =
                    pull("reader", 1000, "1s").required("deliveries").values();
            values.addAll(valuesOf(deliveries));
            send("ack", deliveries);
            return values.size() >= count;
        });
        return values;
    }

    JsonNode status() {
        return api.get(path).ok().json();
    }

    long figure(String name) {
        return status().required(name).longValue();
    }

    void awaitFigure(String name, long expected) {
        eventually().untilAsserted(() -> assertThat(figure(name)).as(name).isEqualTo(expected));
    }
}
