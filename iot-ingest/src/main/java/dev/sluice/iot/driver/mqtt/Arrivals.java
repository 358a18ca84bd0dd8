package dev.sluice.iot.driver.mqtt;

import dev.sluice.iot.value.Reading;
import dev.sluice.iot.value.ValueBatch;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Messages that are accepted together. They are decoded once, so that a second try has the same times and counts once. */
final class Arrivals {

    /** {@code stamped} are timed by their arrival, and {@code stated} by their messages. */
    record Values(List<ValueBatch> stamped, List<ValueBatch> stated) {}

    private final List<BrokerMessage> messages;
    private final Topics topics;
    private @Nullable Values values;

    Arrivals(List<BrokerMessage> messages, Topics topics) {
        this.messages = messages;
        this.topics = topics;
    }

    List<BrokerMessage> messages() {
        return messages;
    }

    Values values() {
        if (values == null) {
            var stamped = new LinkedHashMap<MqttSession, List<Reading>>();
            var stated = new LinkedHashMap<MqttSession, List<Reading>>();
            messages.forEach(message -> decode(message, stamped, stated));
            values = new Values(batchesOf(stamped), batchesOf(stated));
        }
        return values;
    }

    private void decode(
            BrokerMessage message, Map<MqttSession, List<Reading>> stamped, Map<MqttSession, List<Reading>> stated) {
        var payload = new Payload(message.payload());
        for (Topics.Listener listener : topics.listenersOf(message.topic())) {
            PointReader.Timed timed = listener.session().known().hear(listener.reader(), message, payload);
            if (timed != null) {
                (timed.stated() ? stated : stamped)
                        .computeIfAbsent(listener.session(), session -> new ArrayList<>())
                        .add(timed.reading());
            }
        }
    }

    private static List<ValueBatch> batchesOf(Map<MqttSession, List<Reading>> byDevice) {
        return byDevice.entrySet().stream()
                .map(device -> device.getKey().batchOf(device.getValue()))
                .filter(batch -> !batch.readings().isEmpty())
                .toList();
    }
}
