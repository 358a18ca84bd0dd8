package dev.sluice.iot.subscription.live;

import dev.sluice.iot.device.catalog.PointSelector;
import dev.sluice.iot.subscription.Subscription;
import dev.sluice.iot.subscription.SubscriptionId;
import dev.sluice.iot.value.Reading;
import dev.sluice.iot.value.Value;
import dev.sluice.iot.value.ValueJson;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** One publication of a tenant's newest values. Subscriptions with the same patterns share each message. */
final class LiveRound {
    /** Small messages let other tenants' pass between them, here and on the api nodes. */
    private static final int MESSAGE_BYTES = 256 * 1024;

    private static final int BYTES_FOR_A_VALUE = 100;

    private final NavigableMap<String, Map<String, Reading>> byDevice;
    private final Iterator<List<Subscription>> audiences;
    private final Function<String, Map<String, String>> labels;
    private List<Subscription> audience = List.of();
    private Iterator<List<Value>> messages = Collections.emptyIterator();
    private Iterator<Subscription> recipients = Collections.emptyIterator();
    private byte[] json = {};

    LiveRound(
            NavigableMap<String, Map<String, Reading>> byDevice,
            List<Subscription> subscriptions,
            Function<String, Map<String, String>> labels) {
        this.labels = labels;
        this.byDevice = byDevice;
        this.audiences = subscriptions.stream()
                .collect(Collectors.groupingBy(Subscription::points))
                .values()
                .iterator();
    }

    /** Returns whether it has finished. It makes some progress whatever the deadline. */
    boolean publishUntil(long deadlineNanos, BiConsumer<SubscriptionId, byte[]> publisher) {
        do {
            if (recipients.hasNext()) {
                publisher.accept(recipients.next().id(), json);
            } else if (messages.hasNext()) {
                json = ValueJson.write(messages.next());
                recipients = audience.iterator();
            } else if (audiences.hasNext()) {
                audience = audiences.next();
                messages = messagesFor(audience.get(0).points()).iterator();
            } else {
                return true;
            }
        } while (System.nanoTime() - deadlineNanos < 0);
        return false;
    }

    private List<List<Value>> messagesFor(PointSelector selector) {
        var all = new ArrayList<List<Value>>();
        long room = 0;
        for (Map.Entry<String, Map<String, Reading>> device : selector.devicesIn(byDevice)) {
            Predicate<String> wanted =
                    selector.pointsOf(device.getKey(), labels).orElse(point -> false);
            for (Reading reading : device.getValue().values()) {
                if (!wanted.test(reading.name())) {
                    continue;
                }
                if (room <= 0) {
                    all.add(new ArrayList<>());
                    room = MESSAGE_BYTES;
                }
                all.get(all.size() - 1).add(Value.of(device.getKey(), reading.name(), reading.sample()));
                room -= BYTES_FOR_A_VALUE + reading.textBytes();
            }
        }
        return all;
    }
}
