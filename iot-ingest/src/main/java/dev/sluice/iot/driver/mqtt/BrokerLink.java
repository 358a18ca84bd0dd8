package dev.sluice.iot.driver.mqtt;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.hivemq.client.mqtt.MqttClientBuilder;
import dev.sluice.core.clock.Freezes;
import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.Point;
import dev.sluice.iot.driver.DeviceException;
import dev.sluice.iot.driver.Link;
import dev.sluice.iot.driver.SecretKeeper;
import dev.sluice.iot.driver.Session;
import dev.sluice.iot.driver.polling.DeviceSource;
import dev.sluice.iot.value.Reading;
import io.reactivex.disposables.Disposable;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.messaging.MessageChannel;

/** The connection that the devices of one broker and user share. Only a poll connects, so only the lease's holder does. */
final class BrokerLink implements Link {

    /** So that 200 devices of a broker that is down don't each try it. */
    private static final long FAILURE_STANDS = TimeUnit.MILLISECONDS.toNanos(500);

    private static final Duration GOODBYE = Duration.ofSeconds(2);

    private record Failure(String reason, long at) {}

    private final String clientId;
    private final SecretKeeper secrets;
    private final Freezes freezes;
    private final Function<Point, PointReader> readerOf;
    private final Topics topics = new Topics();
    private final Inbox inbox;
    private final LongFunction<List<DeviceSource.Latest>> centre;

    private @Nullable BrokerClient client;
    private @Nullable Disposable listening;
    private @Nullable BrokerSubscriptions subscriptions;
    private @Nullable Failure failure;
    private boolean hasClosedSessions;
    private boolean hadSession;
    private BooleanSupplier outdated = () -> false;

    BrokerLink(
            String clientId,
            MessageChannel flow,
            SecretKeeper secrets,
            Freezes freezes,
            Function<Point, PointReader> readerOf,
            LongFunction<List<DeviceSource.Latest>> centre) {
        this.clientId = clientId;
        this.secrets = secrets;
        this.freezes = freezes;
        this.readerOf = readerOf;
        this.inbox = new Inbox(clientId, flow, topics);
        this.centre = centre;
    }

    @Override
    public Session session(Device device, List<Point> points, Consumer<List<Reading>> unsolicited) {
        var known = new KnownValues(points, () -> centre.apply(device.id().value()));
        var session = new MqttSession(this, device, points, readerOf, known);
        topics.sessionOf(device.id()).ifPresent(old -> known.inherit(old.known()));
        topics.put(device.id(), session);

        return session;
    }

    void noteClosedSession() {
        hasClosedSessions = true;
    }

    BrokerClient connected(BrokerSettings broker, Duration timeout) throws DeviceException {
        if (hasClosedSessions) {
            hasClosedSessions = false;
            topics.dropClosed();
        }
        if (client == null || !client.isConnected() || outdated.getAsBoolean()) {
            client = connect(broker, timeout);
            subscriptions = new BrokerSubscriptions(client, topics);
            topics.sessions().forEach(session -> session.noteConnection(hadSession));
        }
        subscriptions().dropStrays();
        return client;
    }

    /** Those of the present connection. */
    BrokerSubscriptions subscriptions() {
        return requireNonNull(subscriptions);
    }

    @Override
    public void close() {
        inbox.close();
        hangUp();
    }

    private BrokerClient connect(BrokerSettings broker, Duration timeout) throws DeviceException {
        if (failure != null && System.nanoTime() - failure.at() < FAILURE_STANDS) {
            throw DeviceException.unreachable(failure.reason());
        }
        String version = requireNonNullElse(broker.version(), BrokerSettings.V5);
        Throwable cause = attempt(version, broker, timeout);
        if (cause != null && broker.version() == null && BrokerFailures.mayBeTheVersion(cause)) {
            cause = attempt(BrokerSettings.V3, broker, timeout);
        }
        if (cause != null) {
            failure = new Failure(BrokerFailures.explain(cause), System.nanoTime());
            throw DeviceException.unreachable(failure.reason());
        }
        return requireNonNull(client);
    }

    private @Nullable Throwable attempt(String version, BrokerSettings broker, Duration timeout)
            throws DeviceException {
        hangUp();

        String password = secrets.open(requireNonNullElse(broker.sealedPassword(), ""));
        MqttClientBuilder common = BrokerClient.builder(broker, clientId, secrets, timeout);
        client = version.equals(BrokerSettings.V5)
                ? BrokerClient.v5(common, broker.username(), password)
                : BrokerClient.v3(common, broker.username(), password);
        long connectedAt = System.nanoTime();
        outdated = () -> freezes.anyLong(connectedAt);
        listening = inbox.listenTo(client, outdated);
        // The socket, TLS and the broker's answer each have the timeout.
        CompletableFuture<Boolean> connecting = client.connect().get();
        Throwable cause = failureOf(connecting, timeout.multipliedBy(4));
        hadSession = cause == null && connecting.join();
        return cause;
    }

    private void hangUp() {
        if (client != null && client.isConnected()) {
            failureOf(client.disconnect().get(), GOODBYE);
        }
        // Only now: the library acknowledges by itself what arrives while nobody listens.
        if (listening != null && (client == null || !client.isConnected())) {
            listening.dispose();
        }
    }

    static @Nullable Throwable failureOf(CompletableFuture<?> request, Duration timeout) {
        return request.copy()
                .orTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS)
                .handle((reply, thrown) ->
                        Optional.ofNullable(thrown instanceof CompletionException ? thrown.getCause() : thrown))
                .join()
                .orElse(null);
    }
}
