package dev.sluice.bacnet;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.serotonin.bacnet4j.service.confirmed.WritePropertyRequest;
import com.serotonin.bacnet4j.type.Encodable;
import com.serotonin.bacnet4j.type.constructed.StatusFlags;
import com.serotonin.bacnet4j.type.primitive.Null;
import com.serotonin.bacnet4j.type.primitive.ObjectIdentifier;
import com.serotonin.bacnet4j.type.primitive.UnsignedInteger;
import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.Point;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.driver.Command;
import dev.sluice.iot.driver.DeviceException;
import dev.sluice.iot.driver.Fields;
import dev.sluice.iot.driver.Session;
import dev.sluice.iot.value.Reading;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Polls, reads and writes one device. After any silence it starts afresh, as the device may have restarted or moved. */
final class BacnetSession implements Session {

    private record Contact(Peer peer, PropertyReader reader, CovSubscriptions subscriptions) {}

    private final Station station;
    private final ControllerSettings settings;
    private final Duration timeout;
    private final Map<Point, ObjectProperty> targets = new LinkedHashMap<>();
    private final Consumer<List<Reading>> unsolicited;
    private @Nullable Contact contact;
    private volatile Runnable pollSoon = () -> {};
    private long backstopAt;
    private int sizeCap = Integer.MAX_VALUE;

    BacnetSession(Station station, Device device, List<Point> points, Consumer<List<Reading>> unsolicited) {
        this.station = station;
        this.settings = ControllerSettings.read(Fields.of(device.definition().settings()));
        this.timeout = device.definition().timeout();
        this.unsolicited = unsolicited;
        points.forEach(point -> targets.put(point, ObjectProperty.of(point)));
    }

    @Override
    public void onUrgent(Runnable pollSoon) {
        this.pollSoon = pollSoon;
    }

    @Override
    public void poll(Consumer<Reading> readings) throws DeviceException {
        poll(point -> true, readings);
    }

    @Override
    public void poll(List<Point> points, Consumer<Reading> readings) throws DeviceException {
        Set<PointId> wanted = points.stream().map(Point::id).collect(Collectors.toSet());
        poll(point -> wanted.contains(point.id()), readings);
    }

    private void poll(Predicate<Point> wanted, Consumer<Reading> readings) throws DeviceException {
        boolean fresh = contact == null;
        Contact device = contact();
        try {
            device.subscriptions().maintain();
        } catch (DeviceException e) {
            forget(false);
            throw e;
        }
        boolean backstop = System.nanoTime() - backstopAt >= 0;
        if (backstop) {
            backstopAt = System.nanoTime() + settings.covBackstop().toNanos();
        }
        List<Map.Entry<Point, ObjectProperty>> due = targets.entrySet().stream()
                .filter(point ->
                        device.subscriptions().covers(point.getValue()) ? backstop : wanted.test(point.getKey()))
                .toList();
        var answers = new HashMap<Ref, Answer>();
        try {
            if (due.isEmpty()) {
                device.subscriptions().checkPresence();
            }
            device.reader()
                    .read(
                            due.stream()
                                    .flatMap(point -> point.getValue().refs().stream())
                                    .toList(),
                            answers);
        } catch (DeviceException e) {
            // Silence right after it answered single questions: it, or a router, may drop what is too long.
            sizeCap = fresh ? Math.max(1, device.reader().size() / 2) : sizeCap;
            forget(false);
            throw e;
        } finally {
            for (Map.Entry<Point, ObjectProperty> point : due) {
                if (answers.keySet().containsAll(point.getValue().refs())) {
                    Reading reading = reading(point.getKey(), point.getValue(), answers);
                    device.subscriptions().compare(point.getValue(), reading);
                    readings.accept(reading);
                }
            }
        }
    }

    @Override
    public Reading read(Point point) throws DeviceException {
        ObjectProperty target = ObjectProperty.of(point);
        return reading(point, target, contact().reader().read(target.refs()));
    }

    @Override
    public void write(Point point, Command command) throws DeviceException {
        Peer peer = contact().peer();
        Ref ref = ObjectProperty.of(point).value();
        Encodable value = Null.instance;
        if (command.value() != null) {
            Answer current = peer.read(ref);
            if (current.value() == null) {
                throw new Refusal(Refusal.Cause.OTHER, current.error());
            }
            value = ValueConversion.encode(command, point, current.value());
        }
        command.checkPermit();
        peer.ask(new WritePropertyRequest(
                ref.object(), ref.property(), ref.index(), value, new UnsignedInteger(command.priority())));
    }

    @Override
    public Map<String, Object> testRead(Fields request) throws DeviceException {
        ObjectProperty target = ObjectProperty.read(request);
        request.rejectUnread("is not part of a test read. Give point, or objectType, instance and property.");
        request.throwIfInvalid();
        return describe(requireNonNull(target));
    }

    @Override
    public Map<String, Object> inspect(Point point) throws DeviceException {
        Map<String, Object> detail = describe(ObjectProperty.of(point));
        detail.remove("value");
        return detail;
    }

    @Override
    public List<Map<String, Object>> discoverPoints() throws DeviceException {
        Set<Ref> listed = targets.values().stream().map(ObjectProperty::value).collect(Collectors.toSet());
        return ObjectList.rows(contact().peer(), contact().reader().size(), listed);
    }

    @Override
    public void close() {
        forget(true);
    }

    private Map<String, Object> describe(ObjectProperty target) throws DeviceException {
        Map<Ref, Answer> answers = contact().reader().read(target.refs());
        Answer answer = answers.getOrDefault(target.value(), Answer.ABSENT);
        Encodable value = answer.value();
        if (value == null) {
            throw new Refusal(Refusal.Cause.OTHER, answer.error());
        }
        var result = new TreeMap<>(target.columns());
        result.remove("cov");
        result.put("dataType", value.getClass().getSimpleName());
        result.put("raw", value.toString());
        Optional.ofNullable(ValueConversion.plain(value)).ifPresent(plain -> result.put("value", plain));
        answers.getOrDefault(target.flags(), Answer.ABSENT)
                .as(StatusFlags.class)
                .filter(flags -> flags.getValue().length >= 4)
                .ifPresent(flags -> result.put(
                        "statusFlags",
                        Map.of(
                                "inAlarm",
                                flags.isInAlarm(),
                                "fault",
                                flags.isFault(),
                                "overridden",
                                flags.isOverridden(),
                                "outOfService",
                                flags.isOutOfService())));
        return result;
    }

    private static Reading reading(Point point, ObjectProperty target, Map<Ref, Answer> answers) {
        Answer flags = target.isPresentValue() ? answers.getOrDefault(target.flags(), Answer.ABSENT) : Answer.ABSENT;
        return ValueConversion.reading(point, answers.getOrDefault(target.value(), Answer.ABSENT), flags);
    }

    private Contact contact() throws DeviceException {
        if (contact == null) {
            Peer peer = greet();
            Map<ObjectIdentifier, List<Point>> watched = targets.entrySet().stream()
                    .filter(point -> point.getValue().cov())
                    .collect(Collectors.groupingBy(
                            point -> point.getValue().value().object(),
                            Collectors.mapping(Map.Entry::getKey, Collectors.toList())));
            int size = Math.min(
                    sizeCap, requireNonNullElse(settings.maxPropertiesPerRead(), PropertyReader.fitting(peer)));
            contact = new Contact(
                    peer,
                    new PropertyReader(peer, size),
                    new CovSubscriptions(peer, watched, settings.covLifetime(), unsolicited, pollSoon));
            backstopAt = System.nanoTime();
        }
        return contact;
    }

    private Peer greet() throws DeviceException {
        try {
            return Peer.greet(station, settings, timeout);
        } catch (DeviceException e) {
            // The device is gone altogether, so its silence said nothing about sizes.
            sizeCap = Integer.MAX_VALUE;
            throw e;
        }
    }

    private void forget(boolean tellDevice) {
        if (contact != null) {
            contact.subscriptions().cancel(tellDevice);
        }
        contact = null;
    }
}
