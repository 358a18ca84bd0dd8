package dev.sluice.iot.edge;

import dev.sluice.core.config.Release;
import dev.sluice.core.problem.Problem;
import dev.sluice.iot.edge.spool.Backlog;
import dev.sluice.iot.edge.uplink.EdgeState;
import dev.sluice.iot.edge.uplink.Pulse;
import dev.sluice.iot.edge.uplink.UplinkCall;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An edge's heartbeat, and what the centre said in reply to the last one. */
final class Contact {
    private static final Logger log = LoggerFactory.getLogger(Contact.class);

    private static final Duration FIRST_PULSE = Duration.ofSeconds(5);

    /** {@code site} is null until the centre has first answered. */
    record Identity(UUID id, @Nullable String site) {}

    private final UplinkClient client;
    private final EdgeClock clock;
    private final Backlog backlog;
    private final StateFile<Identity> file;
    private final String host;
    private final CompletableFuture<Pulse> first = new CompletableFuture<>();
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
    private final AtomicLong refused = new AtomicLong();
    private volatile Identity identity;
    private volatile @Nullable Pulse last;
    private volatile boolean up;

    Contact(UplinkClient client, EdgeClock clock, Backlog backlog, Path identityFile) {
        this.client = client;
        this.clock = clock;
        this.backlog = backlog;
        this.file = new StateFile<>(identityFile, Identity.class);
        this.identity = file.read().orElseGet(() -> new Identity(UUID.randomUUID(), null));
        this.host = hostName();
        Optional.ofNullable(identity.site()).ifPresent(client::expectSite);
    }

    boolean hasMetTheCentre() {
        return identity.site() != null;
    }

    Pulse beat(String node, boolean joining, boolean offering) {
        String version = Release.VERSION;
        var state = new EdgeState(
                identity.id(), host, version, backlog.values(), backlog.dropped() + refused.get(), clock.wallOffset());
        long sent = clock.steadyNow();
        Pulse pulse;
        try {
            pulse = client.call(new UplinkCall.Beat(node, joining, offering, state), UplinkClient.QUICK);
        } catch (RuntimeException e) {
            up = false;
            throw e;
        }
        clock.measure(sent, pulse.now(), clock.steadyNow());
        if (identity.site() == null) {
            identity = new Identity(identity.id(), pulse.site());
            file.write(identity);
            client.expectSite(pulse.site());
        }
        if (!up) {
            log.info(
                    "The centre answers. This edge polls the site {}, and has {} values to send",
                    pulse.site(),
                    backlog.values());
        }
        last = pulse;
        up = true;
        first.complete(pulse);
        listeners.forEach(Runnable::run);
        return pulse;
    }

    /** However old it is. It waits a little for the first. */
    Pulse last() {
        first.copy()
                .completeOnTimeout(null, FIRST_PULSE.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        return Optional.ofNullable(last).orElseThrow(() -> Problem.unavailable("The centre has not answered yet."));
    }

    /** Empty while heartbeats fail. */
    Optional<Pulse> current() {
        return Optional.ofNullable(last).filter(pulse -> up);
    }

    void onPulse(Runnable listener) {
        listeners.add(listener);
    }

    void noteRefused(int values) {
        if (values > 0 && refused.getAndAdd(values) == 0) {
            log.warn(
                    "The centre refuses values of devices that have left this site, or older than its history. The Sites page counts them.");
        }
    }

    private static String hostName() {
        try {
            return InetAddress.getLocalHost().getHostName();
        } catch (UnknownHostException e) {
            return "unknown";
        }
    }
}
