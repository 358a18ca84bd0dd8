package dev.sluice.bacnet;

import com.serotonin.bacnet4j.LocalDevice;
import com.serotonin.bacnet4j.event.DeviceEventAdapter;
import com.serotonin.bacnet4j.service.confirmed.SubscribeCOVRequest;
import com.serotonin.bacnet4j.type.Encodable;
import com.serotonin.bacnet4j.type.constructed.PropertyValue;
import com.serotonin.bacnet4j.type.constructed.SequenceOf;
import com.serotonin.bacnet4j.type.enumerated.PropertyIdentifier;
import com.serotonin.bacnet4j.type.primitive.ObjectIdentifier;
import com.serotonin.bacnet4j.type.primitive.UnsignedInteger;
import dev.sluice.iot.device.Point;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.driver.DeviceException;
import dev.sluice.iot.value.Reading;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/** One device's change-of-value subscriptions. A point without a live one is simply polled. */
final class CovSubscriptions extends DeviceEventAdapter {

    private record Term(boolean granted, long renewAt) {}

    private final Peer peer;
    private final LocalDevice local;
    private final UnsignedInteger process;
    private final Duration lifetime;
    private final Map<ObjectIdentifier, List<Point>> points;
    private final Consumer<List<Reading>> listener;
    private final RestartWatch restarts;
    private final Map<ObjectIdentifier, Term> terms = new HashMap<>();
    private final Map<PointId, Reading> notified = new ConcurrentHashMap<>();

    CovSubscriptions(
            Peer peer,
            Map<ObjectIdentifier, List<Point>> points,
            Duration lifetime,
            Consumer<List<Reading>> listener,
            Runnable pollSoon)
            throws DeviceException {
        this.restarts = new RestartWatch(peer, pollSoon);
        this.peer = peer;
        this.local = peer.station().open();
        // Not a counter: after a restart, that would give one device's notifications the number of another's session.
        this.process = new UnsignedInteger(ThreadLocalRandom.current().nextInt(1, Integer.MAX_VALUE));
        this.lifetime = lifetime;
        this.points = peer.takesSubscriptions() ? points : Map.of();
        this.listener = listener;
    }

    /** Subscribes, and renews each subscription half-way through its life. */
    void maintain() throws DeviceException {
        if (points.isEmpty()) {
            return;
        }
        if (terms.isEmpty()) {
            stopListening();
            local.getEventHandler().addListener(this);
            local.getEventHandler().addListener(restarts);
        }
        if (restarts.check()) {
            terms.clear();
        }
        boolean ignored = false;
        for (ObjectIdentifier object : points.keySet()) {
            Term term = terms.get(object);
            if (term != null && System.nanoTime() - term.renewAt() < 0) {
                continue;
            }
            boolean granted = false;
            try {
                if (!ignored) {
                    peer.ask(new SubscribeCOVRequest(
                            process,
                            object,
                            com.serotonin.bacnet4j.type.primitive.Boolean.FALSE,
                            new UnsignedInteger(lifetime.toSeconds())));
                    granted = true;
                }
            } catch (DeviceException e) {
                // Some devices ignore what they cannot do. Whether this one is there at all, the poll will show.
                ignored = e.kind() == DeviceException.Kind.UNREACHABLE;
            }
            terms.put(object, new Term(granted, System.nanoTime() + lifetime.toNanos() / 2));
        }
    }

    void checkPresence() throws DeviceException {
        restarts.checkPresence();
    }

    boolean covers(ObjectProperty target) {
        Term term = terms.get(target.value().object());
        return target.cov() && term != null && term.granted();
    }

    /** A change that a backstop poll finds first may mean that the device restarted and forgot the subscription. */
    void compare(ObjectProperty target, Reading polled) {
        Reading last = notified.get(polled.point());
        if (covers(target) && (last == null || !Objects.equals(last.value(), polled.value()))) {
            terms.put(target.value().object(), new Term(true, System.nanoTime()));
            // An analog value may move by less than the device reports.
            if (last != null && !(polled.value() instanceof Double)) {
                restarts.suspect();
            }
        }
    }

    /** A goodbye that is lost costs nothing, since subscriptions run out. */
    void cancel(boolean tellDevice) {
        stopListening();
        try {
            for (Map.Entry<ObjectIdentifier, Term> term : terms.entrySet()) {
                if (tellDevice && term.getValue().granted()) {
                    peer.ask(new SubscribeCOVRequest(process, term.getKey(), null, null));
                }
            }
        } catch (DeviceException e) {
            LoggerFactory.getLogger(CovSubscriptions.class)
                    .debug("CovSubscriptions are left to run out: {}", e.reason());
        }
    }

    @Override
    public void covNotificationReceived(
            UnsignedInteger subscriber,
            ObjectIdentifier device,
            ObjectIdentifier object,
            UnsignedInteger timeLeft,
            SequenceOf<PropertyValue> values) {
        if (subscriber.longValue() != process.longValue() || !device.equals(peer.id())) {
            return;
        }
        Answer value = find(values, PropertyIdentifier.presentValue);
        if (value.value() != null) {
            List<Reading> readings = points.getOrDefault(object, List.of()).stream()
                    .map(point -> ValueConversion.reading(point, value, find(values, PropertyIdentifier.statusFlags)))
                    .toList();
            readings.forEach(reading -> notified.put(reading.point(), reading));
            listener.accept(readings);
        }
    }

    private void stopListening() {
        local.getEventHandler().removeListener(this);
        local.getEventHandler().removeListener(restarts);
    }

    private static Answer find(SequenceOf<PropertyValue> values, PropertyIdentifier property) {
        return values.getValues().stream()
                .filter(value -> value.getPropertyIdentifier().intValue() == property.intValue())
                .map(value -> Answer.of(value.<Encodable>getValue()))
                .findFirst()
                .orElse(Answer.ABSENT);
    }
}
