package dev.sluice.iot.driver.mqtt;

import dev.sluice.iot.device.Point;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.driver.Readings;
import dev.sluice.iot.driver.Scaling;
import dev.sluice.iot.driver.polling.DeviceSource;
import dev.sluice.iot.value.Quality;
import dev.sluice.iot.value.Reading;
import dev.sluice.iot.value.ValueJson;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What is known of one device's points. MQTT can't ask for a value, so this decides whether a retained message is news, and what the
 * points read once an outage has marked them bad. Its lock keeps readings in the order of their times.
 */
final class KnownValues {
    private static final Logger log = LoggerFactory.getLogger(KnownValues.class);

    private static final long SLOWEST_CLOCK = Duration.ofMinutes(1).toMillis();

    private final List<Point> points;
    private final Supplier<List<DeviceSource.Latest>> centre;
    private final Map<PointId, Reading> last = new HashMap<>();

    /** Points that may have missed a message, since none has come over this connection. */
    private final Set<PointId> unconfirmed = new HashSet<>();

    /** Points that an outage has marked bad, and that have had no newer message. */
    private final Set<PointId> marked = new HashSet<>();

    /** Those of them that don't yet read what is known. */
    private final Set<PointId> owed = new HashSet<>();

    private long outageEndedAt;
    private Consumer<Reading> onNews = reading -> {};
    private long watchedSince;
    private boolean loaded;
    private boolean sessionKept;

    KnownValues(List<Point> points, Supplier<List<DeviceSource.Latest>> centre) {
        this.points = points;
        this.centre = centre;
        points.forEach(point -> unconfirmed.add(point.id()));
    }

    /** From before the device or its list was changed. What a point that now reads something else had is no longer known. */
    synchronized void inherit(KnownValues old) {
        synchronized (old) {
            Set<List<Object>> same =
                    old.points.stream().map(KnownValues::sourceOf).collect(Collectors.toSet());
            for (Point point :
                    points.stream().filter(one -> same.contains(sourceOf(one))).toList()) {
                PointId id = point.id();
                Optional.ofNullable(old.last.get(id))
                        .ifPresent(one -> last.put(
                                id, new Reading(id, point.name(), one.value(), one.at(), one.quality(), one.reason())));
                if (!old.unconfirmed.contains(id)) {
                    unconfirmed.remove(id);
                }
                if (old.marked.contains(id)) {
                    mark(id);
                }
            }
            loaded = old.loaded;
            sessionKept = old.sessionKept;
            outageEndedAt = old.outageEndedAt;
        }
    }

    /** Asks the centre once. If it can't say, nothing is known. */
    void load() {
        try {
            List<DeviceSource.Latest> latest = isLoaded() ? List.of() : centre.get();
            adopt(latest.stream()
                    .collect(Collectors.toMap(DeviceSource.Latest::point, one -> Optional.ofNullable(one.value()))));
        } catch (RuntimeException e) {
            log.debug("The latest values of an MQTT device are unknown", e);
        }
    }

    private synchronized boolean isLoaded() {
        return loaded;
    }

    private synchronized void adopt(Map<Long, Optional<String>> latest) {
        loaded = true;
        for (Point point : points) {
            Optional<String> value = latest.get(point.id().value());
            if (value != null && value.isPresent()) {
                last.putIfAbsent(
                        point.id(),
                        new Reading(
                                point.id(), point.name(), ValueJson.parseScalar(value.get()), 0, Quality.GOOD, null));
            } else if (value != null && !last.containsKey(point.id())) {
                mark(point.id());
            }
        }
    }

    /** It hears of each reading that is news from now on, while this holds its lock. */
    synchronized void watch(Consumer<Reading> listener) {
        onNews = listener;
        watchedSince = System.currentTimeMillis();
    }

    synchronized boolean isEmpty() {
        return last.isEmpty();
    }

    synchronized Optional<Reading> of(PointId point) {
        return Optional.ofNullable(last.get(point));
    }

    synchronized void noteConnection(boolean hadSession) {
        sessionKept = hadSession;
        outageEndedAt = System.currentTimeMillis();
        points.forEach(point -> unconfirmed.add(point.id()));
    }

    synchronized void noteOutage() {
        points.forEach(point -> mark(point.id()));
    }

    private void mark(PointId point) {
        marked.add(point);
        owed.add(point);
    }

    /** Null if the message gives the point no new reading. */
    synchronized PointReader.@Nullable Timed hear(PointReader reader, BrokerMessage message, Payload payload) {
        PointReader.Timed timed = reader.read(message, payload);
        if (timed == null) {
            return null;
        }
        Reading reading = message.retained() && !timed.stated() ? newsOf(timed.reading(), message) : timed.reading();
        unconfirmed.remove(reader.point.id());
        if (reading == null) {
            return null;
        }
        if (!message.retained() && message.arrivedAt() >= watchedSince && !(timed.stated() && isOld(reading))) {
            onNews.accept(reading);
        }
        last.merge(reading.point(), reading, (old, now) -> timed.stated() && now.at() < old.at() ? old : now);
        if (!timed.stated() || reading.at() > outageEndedAt) {
            marked.remove(reading.point());
            owed.remove(reading.point());
        } else if (marked.contains(reading.point())) {
            owed.add(reading.point());
        }
        return new PointReader.Timed(reading, timed.stated());
    }

    /** As when a device sends what it has buffered. */
    private boolean isOld(Reading stated) {
        Reading known = last.get(stated.point());
        return stated.at() < watchedSince - SLOWEST_CLOCK || (known != null && stated.at() < known.at());
    }

    /** A retained message may be of any age. It can be newer than what is known only if the broker would not have queued it. */
    private @Nullable Reading newsOf(Reading retained, BrokerMessage message) {
        Reading known = last.get(retained.point());
        if (retained.quality() == Quality.BAD) {
            return null;
        }
        if (known == null) {
            return retained;
        }
        if (ValueJson.scalar(known.value()).equals(ValueJson.scalar(retained.value()))) {
            return marked.contains(retained.point()) ? retained : null;
        }
        boolean mayBeNewer = unconfirmed.contains(retained.point()) && !(sessionKept && message.queued());
        return mayBeNewer ? Readings.doubt(retained, "a retained message, whose age is unknown") : null;
    }

    /** For the points that would otherwise go on blaming an outage that has ended. */
    synchronized List<Reading> restate(Stream<List<PointReader>> readers) {
        if (owed.isEmpty()) {
            return List.of();
        }
        List<Reading> restated = readers.flatMap(List::stream)
                .filter(reader -> owed.contains(reader.point.id()))
                .map(this::restate)
                .toList();
        owed.clear();
        return restated;
    }

    private Reading restate(PointReader reader) {
        Reading none = reader.bad(System.currentTimeMillis(), "no message has come yet");
        Reading known = last.get(reader.point.id());
        return known == null
                ? none
                : Readings.doubt(
                        new Reading(
                                none.point(), none.name(), known.value(), none.at(), known.quality(), known.reason()),
                        "the last value from before the broker was back");
    }

    private static List<Object> sourceOf(Point point) {
        return List.of(point.id(), point.definition().settings(), Scaling.of(point.definition()));
    }
}
