package dev.sluice.iot.polling;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.config.ConfigVersions;
import dev.sluice.core.config.ReloadingCache;
import dev.sluice.core.lease.Lease;
import dev.sluice.core.lease.LeaseHolder;
import dev.sluice.core.lease.Leases;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.loop.Threads;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.role.SluiceSettings;
import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.DeviceStore;
import dev.sluice.iot.device.PointStore;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;

/**
 * Runs a lane for each link that this node has leased, with the devices' present settings. If it starts without
 * PostgreSQL it polls what it polled last, unleased, until the leases say otherwise.
 */
@Component
@ConditionalOnRole(Role.POLLER)
public class Poller implements LeaseHolder {

    private static final Logger log = LoggerFactory.getLogger(Poller.class);
    /** How long after PostgreSQL first answers this node's share of the leases is settled. */
    private static final Duration SETTLING = Leases.TERM.multipliedBy(2);

    private static final Duration FIRST_LOAD = Duration.ofSeconds(3);

    private final Lanes lanes;
    private final PointStore points;
    private final DeviceCopies copies;
    private final ReloadingCache<Map<String, List<Device>>> byLink;
    private final Map<String, Lease> leased = new ConcurrentHashMap<>();
    private final Loop upkeep = new Loop("poller", this::keepUp);
    private volatile boolean stopping;
    private boolean started;
    private @Nullable Long settledAt;
    private @Nullable Set<DeviceId> copied;

    Poller(
            Lanes lanes,
            DeviceStore devices,
            PointStore points,
            Leases leases,
            ConfigVersions versions,
            PollingSettings polling,
            SluiceSettings sluice) {
        this.lanes = lanes;
        this.points = points;
        this.copies = new DeviceCopies(sluice.dataPath().resolve("poller").resolve("devices"));
        this.byLink = versions.cache(
                DeviceStore.TOPIC,
                snapshot -> devices.polledAt(snapshot, polling.site()).stream()
                        .filter(lanes::hasDriverFor)
                        .collect(Collectors.groupingBy(
                                device -> requireNonNull(device.definition().link()))));
        String kind = polling.leaseKind();
        byLink.onReload(reloaded -> {
            leases.keysChanged(kind);
            upkeep.wake();
        });
        leases.spread(kind, this);
    }

    public Optional<Lane> lane(String link) {
        return leased.containsKey(link) ? lanes.find(link) : Optional.empty();
    }

    public Optional<Lease> lease(String link) {
        return Optional.ofNullable(leased.get(link));
    }

    public boolean isIdle() {
        return leased.isEmpty();
    }

    @Override
    public Set<String> keys() {
        return byLink.get().keySet();
    }

    @Override
    public boolean needsBothServers() {
        return false;
    }

    @Override
    public void acquired(Lease lease) {
        leased.put(lease.key(), lease);
        upkeep.wake();
    }

    @Override
    public void released(Lease lease) {
        Optional<Lane> lane;
        synchronized (this) {
            leased.remove(lease.key());
            lane = lanes.remove(lease.key());
        }
        lane.ifPresent(Lane::close);
    }

    @Bean
    Loop pollerUpkeep() {
        return upkeep;
    }

    /** Comes before the leases are drained, so that the copies on disk stay as they are for the next start. */
    @Order(Ordered.HIGHEST_PRECEDENCE)
    @EventListener(ContextClosedEvent.class)
    void stop() {
        stopping = true;
        closeUnleased(link -> true);
    }

    private Duration keepUp() throws IOException {
        if (!started) {
            started = true;
            resumeIfDatabaseIsAway();
        }
        Map<String, List<Device>> wanted = byLink.get();
        closeUnleased(link -> !wanted.containsKey(link));
        for (String link : leased.keySet()) {
            update(link, wanted.getOrDefault(link, List.of()));
        }
        if (settledAt == null) {
            settledAt = System.nanoTime() + SETTLING.toNanos();
        }
        if (System.nanoTime() - settledAt > 0) {
            closeUnleased(link -> true);
            Set<DeviceId> assigned = lanes.assigned();
            if (!stopping && !assigned.equals(copied)) {
                copies.keepOnly(assigned);
                copied = assigned;
            }
        }
        return Duration.ofSeconds(2);
    }

    /** Does not wait for the connection pool to give up, since every second of that is a hole in history. */
    private void resumeIfDatabaseIsAway() throws IOException {
        boolean answered = CompletableFuture.runAsync(
                        byLink::get,
                        task -> Threads.named("poller-start").newThread(task).start())
                .thenApply(loaded -> true)
                .exceptionally(outage -> false)
                .completeOnTimeout(false, FIRST_LOAD.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        if (!answered) {
            List<Assignment> saved = copies.load().stream()
                    .filter(copy -> lanes.hasDriverFor(copy.device()))
                    .toList();
            saved.stream()
                    .collect(Collectors.groupingBy(Assignment::link))
                    .values()
                    .forEach(this::assign);
            if (!saved.isEmpty()) {
                log.warn("PostgreSQL has not answered, so the poller resumes the {} devices that it had", saved.size());
            }
        }
    }

    private void update(String link, List<Device> devices) {
        Map<DeviceId, Assignment> known =
                lanes.find(link).map(Lane::assignments).orElse(Map.of());
        boolean changed = known.size() != devices.size();
        var assignments = new ArrayList<Assignment>();
        for (Device device : devices) {
            Assignment assignment = known.get(device.id());
            if (assignment == null || !assignment.device().equals(device)) {
                assignment = new Assignment(device, points.of(device.id()));
                copies.save(assignment);
                changed = true;
            }
            assignments.add(assignment);
        }
        synchronized (this) {
            if (changed && !assignments.isEmpty() && leased.containsKey(link)) {
                assign(assignments);
            }
        }
    }

    private void assign(List<Assignment> ofOneLink) {
        String link = ofOneLink.get(0).link();
        lanes.assign(ofOneLink, () -> lease(link).filter(Lease::isCurrent).isPresent());
    }

    private void closeUnleased(Predicate<String> chosen) {
        lanes.links().stream()
                .filter(link -> !leased.containsKey(link) && chosen.test(link))
                .forEach(link -> lanes.remove(link).ifPresent(Lane::close));
    }
}
