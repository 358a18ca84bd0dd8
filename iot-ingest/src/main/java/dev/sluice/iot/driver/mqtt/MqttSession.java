package dev.sluice.iot.driver.mqtt;

import static java.util.Objects.requireNonNullElse;

import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5PubAckException;
import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.wire.Durations;
import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.Point;
import dev.sluice.iot.driver.Command;
import dev.sluice.iot.driver.DeviceException;
import dev.sluice.iot.driver.Readings;
import dev.sluice.iot.driver.Session;
import dev.sluice.iot.driver.polling.Deadbands;
import dev.sluice.iot.value.Reading;
import dev.sluice.iot.value.ValueBatch;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One device on a broker. Its polls read nothing: they keep the connection and its subscriptions up. */
final class MqttSession implements Session {

    private static final long RETRY_REFUSED = TimeUnit.SECONDS.toNanos(30);

    private final BrokerLink link;
    private final Device device;
    private final BrokerSettings settings;
    private final Map<String, List<PointReader>> readers;
    private final Deadbands deadbands;
    private final KnownValues known;
    private volatile Runnable pollSoon = () -> {};
    private volatile long heardAt;
    private @Nullable BrokerClient subscribedOn;
    private Set<String> refused = Set.of();
    private long retryAt;
    private boolean closed;
    private int failures;
    private boolean sessionIsNew;
    private @Nullable String lostSession;
    private boolean atMostOnce;

    MqttSession(
            BrokerLink link,
            Device device,
            List<Point> points,
            Function<Point, PointReader> readerOf,
            KnownValues known) {
        this.known = known;
        this.link = link;
        this.device = device;
        this.settings = BrokerSettings.of(device.definition());
        String prefix = requireNonNullElse(settings.topicPrefix(), "");
        this.readers = points.stream().map(readerOf).collect(Collectors.groupingBy(reader -> prefix + reader.topic()));
        this.deadbands = new Deadbands(points, device.definition().heartbeat());
    }

    @Override
    public void poll(Consumer<Reading> readings) throws DeviceException {
        try {
            keepSubscribed(readings);
        } catch (DeviceException e) {
            // The poller tries twice before it marks the points bad.
            if (++failures == 2) {
                known.noteOutage();
                deadbands.forget();
            }
            throw e;
        }
        failures = 0;
        known.restate(readers.entrySet().stream()
                        .filter(topic -> !refused.contains(topic.getKey()))
                        .map(Map.Entry::getValue))
                .forEach(readings);
    }

    @Override
    public @Nullable String warning() {
        String grant = atMostOnce
                ? "The broker grants only QoS 0, so it keeps no message for Sluice, and any may be lost."
                : null;
        return Stream.of(lostSession, grant)
                .filter(Objects::nonNull)
                .reduce((one, other) -> one + " " + other)
                .orElse(null);
    }

    private void keepSubscribed(Consumer<Reading> readings) throws DeviceException {
        Duration timeout = device.definition().timeout();
        BrokerClient client = link.connected(settings, timeout);
        boolean fresh = !client.equals(subscribedOn);
        if (fresh || (!refused.isEmpty() && System.nanoTime() - retryAt > 0)) {
            known.load();
            if (sessionIsNew && (subscribedOn != null || !known.isEmpty())) {
                lostSession = "The broker had no session for Sluice at "
                        + InstallationTime.now().truncatedTo(ChronoUnit.SECONDS)
                        + ", so the messages from while it was not connected are lost.";
            }
            sessionIsNew = false;
            BrokerSubscriptions.Grants grants =
                    link.subscriptions().subscribe(this, fresh ? readers.keySet() : refused, timeout);
            refused = grants.refused();
            atMostOnce = grants.atMostOnce() || (atMostOnce && !fresh);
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
        return known.of(point.id())
                .filter(last -> last.at() > 0)
                .orElse(Readings.bad(point, System.currentTimeMillis(), "no message has come yet"));
    }

    @Override
    public boolean reportsReads() {
        return false;
    }

    /** A broker's acknowledgement says nothing of the device, so only a report of the value confirms a command. */
    @Override
    public void write(Point point, Command command) throws DeviceException {
        PointReader reader = readers.values().stream()
                .flatMap(List::stream)
                .filter(one -> one.point.id().equals(point.id()))
                .findAny()
                .orElseThrow();
        CommandTopic target = reader.commandTopic();
        Object expected = reader.expectedAfter(command);
        byte[] payload = target.payloadFor(point.definition(), expected);
        Duration timeout = device.definition().timeout();
        BrokerClient client = link.connected(settings, timeout);
        if (!client.equals(subscribedOn) || command.validFor().toSeconds() < 1) {
            throw new DeviceException(DeviceException.Kind.WITHHELD, "the write was not sent in time");
        }
        var reported = new CompletableFuture<Boolean>();
        known.watch(reading -> {
            if (reading.point().equals(point.id()) && CommandTopic.isShownBy(expected, reading)) {
                reported.complete(true);
            }
        });
        command.checkPermit();
        Throwable cause = BrokerLink.failureOf(
                client.publish()
                        .send(
                                requireNonNullElse(settings.topicPrefix(), "") + target.topic(),
                                payload,
                                command.validFor().toSeconds()),
                timeout);
        if (cause instanceof Mqtt5PubAckException) {
            throw new DeviceException(DeviceException.Kind.REFUSED, "the broker refused the command");
        }
        if (cause != null) {
            throw DeviceException.unreachable("the broker didn't confirm the command");
        }
        if (BrokerLink.failureOf(reported, timeout) != null) {
            throw new DeviceException(
                    DeviceException.Kind.UNCONFIRMED,
                    "the command was published, and the device did not report the value within "
                            + Durations.format(timeout));
        }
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

    void noteConnection(boolean hadSession) {
        sessionIsNew |= !hadSession;
        known.noteConnection(hadSession);
        pollSoon.run();
    }

    KnownValues known() {
        return known;
    }

    Map<String, List<PointReader>> readers() {
        return readers;
    }

    ValueBatch batchOf(List<Reading> readings) {
        heardAt = System.currentTimeMillis();

        return new ValueBatch(
                device.tenant().id(), device.tenant().name(), device.id(), device.name(), deadbands.filter(readings));
    }
}
