package dev.sluice.iot.mqtt;

import dev.sluice.iot.value.Reading;
import dev.sluice.iot.value.ValueBatch;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Messages that are accepted together. They are decoded once, so that a second try has the same times and counts once. */
final class Arrivals {

    private final List<BrokerMessage> messages;
    private final Topics topics;
    private @Nullable List<ValueBatch> values;

    Arrivals(List<BrokerMessage> messages, Topics topics) {
        this.messages = messages;
        this.topics = topics;
    }

    List<BrokerMessage> messages() {
        return messages;
    }

    List<ValueBatch> values() {
        if (values == null) {
            var byDevice = new LinkedHashMap<MqttSession, List<Reading>>();
            messages.forEach(message -> decode(message, byDevice));
            values = byDevice.entrySet().stream()
                    .map(device -> device.getKey().batchOf(device.getValue()))
                    .filter(batch -> !batch.readings().isEmpty())
                    .toList();
        }
        return values;
    }

    private void decode(BrokerMessage message, Map<MqttSession, List<Reading>> byDevice) {
        var payload = new Payload(message.payload());
        for (Topics.Listener listener : topics.listenersOf(message.topic())) {
            Reading reading = listener.reader().read(message, payload);
            if (reading != null) {
                byDevice.computeIfAbsent(listener.session(), session -> new ArrayList<>())
                        .add(reading);
            }
        }
    }
}
