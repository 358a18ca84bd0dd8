package dev.sluice.iot.driver.mqtt;

import dev.sluice.iot.device.DeviceId;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which points listen to each topic of a link. A closed session stays until {@link #dropClosed}, so that no message
 * falls between a changed device's old session and its new one.
 */
final class Topics {

    record Listener(MqttSession session, PointReader reader) {}

    private static final int MOST_STRAYS = 10_000;

    private final Map<DeviceId, MqttSession> sessions = new HashMap<>();
    private final Map<String, List<Listener>> byTopic = new ConcurrentHashMap<>();

    /** Topics that the broker's session has from points that are gone. */
    private final Set<String> strays = ConcurrentHashMap.newKeySet();

    /** Each topic goes from its old listeners to its new ones in one step. */
    void put(DeviceId device, MqttSession session) {
        MqttSession old = sessions.put(device, session);
        session.readers()
                .forEach((topic, readers) ->
                        replace(topic, old, readers.stream().map(reader -> new Listener(session, reader))));
        if (old != null) {
            forget(old);
        }
    }

    void dropClosed() {
        List<MqttSession> closed =
                sessions.values().stream().filter(MqttSession::isClosed).toList();
        sessions.values().removeAll(closed);
        closed.forEach(this::forget);
    }

    Set<String> all() {
        return byTopic.keySet();
    }

    Optional<MqttSession> sessionOf(DeviceId device) {
        return Optional.ofNullable(sessions.get(device));
    }

    Collection<MqttSession> sessions() {
        return sessions.values();
    }

    /** Safe on any thread. */
    List<Listener> listenersOf(String topic) {
        List<Listener> listeners = byTopic.getOrDefault(topic, List.of());
        if (listeners.isEmpty() && strays.size() < MOST_STRAYS) {
            strays.add(topic);
        }
        return listeners;
    }

    List<String> takeStrays() {
        List<String> taken = List.copyOf(strays);
        taken.forEach(strays::remove);
        return taken.stream().filter(topic -> !byTopic.containsKey(topic)).toList();
    }

    private void forget(MqttSession session) {
        session.readers().keySet().forEach(topic -> replace(topic, session, Stream.empty()));
    }

    private void replace(String topic, @Nullable MqttSession leaving, Stream<Listener> joining) {
        List<Listener> listeners = Stream.concat(
                        byTopic.getOrDefault(topic, List.of()).stream()
                                .filter(listener -> !listener.session().equals(leaving)),
                        joining)
                .toList();
        if (listeners.isEmpty()) {
            byTopic.remove(topic);
        } else {
            byTopic.put(topic, listeners);
        }
    }
}
