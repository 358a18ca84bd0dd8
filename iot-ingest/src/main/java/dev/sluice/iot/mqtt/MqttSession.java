package dev.sluice.iot.mqtt;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.Point;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.driver.DeviceException;
import dev.sluice.iot.driver.Readings;
import dev.sluice.iot.driver.Session;
import dev.sluice.iot.polling.Deadbands;
import dev.sluice.iot.value.Reading;
import dev.sluice.iot.value.ValueBatch;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One device on a broker. Its polls read nothing: they keep the connection and its subscriptions up. */
final class MqttSession implements Session {

    private static final long RETRY_REFUSED = TimeUnit.SECONDS.toNanos(30);

    private final BrokerLink link;
    private final Device device;
    private final BrokerSettings settings;
    private final Map<String, List<PointReader>> readers;
    private final Deadbands deadbands;
    private final Map<PointId, Reading> last = new ConcurrentHashMap<>();
    private volatile Runnable pollSoon = () -> {};
    private volatile long heardAt;
    private @Nullable BrokerClient subscribedOn;
    private Set<String> refused = Set.of();
    private long retryAt;
    private boolean closed;

    MqttSession(BrokerLink link, Device device, List<Point> points, Function<Point, PointReader> readerOf) {
        this.link = link;
        this.device = device;
        this.settings = BrokerSettings.of(device.definition());
        String prefix = requireNonNullElse(settings.topicPrefix(), "");
        this.readers = points.stream().map(readerOf).collect(Collectors.groupingBy(reader -> prefix + reader.topic()));
        this.deadbands = new Deadbands(points, device.definition().heartbeat());
    }

    @Override
    public void poll(Consumer<Reading> readings) throws DeviceException {
        Duration timeout = device.definition().timeout();
        BrokerClient client = link.connected(settings, timeout);
        boolean fresh = !client.equals(subscribedOn);
        if (fresh || (!refused.isEmpty() && System.nanoTime() - retryAt > 0)) {
            refused = link.subscribe(client, fresh ? readers.keySet() : refused, timeout);
            subscribedOn = client;
            retryAt = System.nanoTime() + RETRY_REFUSED;
            refused.stream()
                    .flatMap(topic -> readers.getOrDefault(topic, List.of()).stream())
                    .forEach(reader -> readings.accept(
                            reader.bad(System.currentTimeMillis(), "the broker refused the subscription")));
        }
    }

    /** MQTT can't ask for a value, so this is the last one heard. */
    @Override
    public Reading read(Point point) throws DeviceException {
        link.connected(settings, device.definition().timeout());
        return last.getOrDefault(
                point.id(), Readings.bad(point, System.currentTimeMillis(), "no message has come yet"));
    }

    @Override
    public void onUrgent(Runnable pollSoon) {
        this.pollSoon = pollSoon;
    }

    @Override
    public long lastHeardAt() {
        return heardAt;
    }

    @Override
    public void close() {
        closed = true;
        link.noteClosedSession();
    }

    boolean isClosed() {
        return closed;
    }

    void pollSoon() {
        pollSoon.run();
    }

    Map<String, List<PointReader>> readers() {
        return readers;
    }

    ValueBatch batchOf(List<Reading> readings) {
        heardAt = System.currentTimeMillis();
        readings.forEach(reading -> last.put(reading.point(), reading));
        return new ValueBatch(
                device.tenant().id(), device.tenant().name(), device.id(), device.name(), deadbands.filter(readings));
    }
}
