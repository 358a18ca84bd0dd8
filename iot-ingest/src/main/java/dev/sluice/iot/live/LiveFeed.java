package dev.sluice.iot.live;

import dev.sluice.core.stream.EventStream;
import dev.sluice.iot.value.Value;
import dev.sluice.iot.value.ValueJson;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One subscription's clients on this node. It passes on only what is newer than they have seen. */
final class LiveFeed {

    private final NewestValues newest = new NewestValues();
    private final Map<EventStream, Mailbox> clients = new HashMap<>();

    /** The client's first event is everything known, even if that is nothing. */
    synchronized void join(EventStream stream, Mailbox mailbox) {
        List<Value> snapshot = newest.all();
        mailbox.put(snapshot, ValueJson.write(snapshot));
        clients.put(stream, mailbox);
        stream.signal();
    }

    synchronized void leave(EventStream stream) {
        clients.remove(stream);
    }

    /** Takes a published message. */
    void update(byte[] json) {
        send(ValueJson.read(json), json);
    }

    /** Takes a snapshot, and forgets the points that the subscription no longer covers. */
    synchronized void refresh(List<Value> snapshot, Predicate<Value> covered) {
        newest.retain(covered);
        send(snapshot, null);
    }

    synchronized void finish() {
        clients.keySet().forEach(EventStream::finish);
    }

    private synchronized void send(List<Value> values, byte @Nullable [] asJson) {
        List<Value> newer = newest.offer(values);
        if (newer.isEmpty() || clients.isEmpty()) {
            return;
        }
        byte[] json = asJson != null && newer.size() == values.size() ? asJson : ValueJson.write(newer);
        clients.forEach((stream, mailbox) -> {
            mailbox.put(newer, json);
            stream.signal();
        });
    }
}
