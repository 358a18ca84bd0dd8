package dev.sluice.iot.driver.polling;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.lease.Lease;
import dev.sluice.core.lease.LeaseHolder;
import dev.sluice.core.lease.Leases;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.loop.Threads;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.role.RunsOnEdge;
import dev.sluice.core.role.SluiceSettings;
import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.Point;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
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
 * Runs a link poller for each link that this node has leased, with the devices' present settings. A link poller whose lease
 * has lapsed runs on until another node is known to hold it, and so do those that a start without the centre resumes.
 */
@Component
@RunsOnEdge
@ConditionalOnRole(Role.POLLER)
public class Poller implements LeaseHolder {

    private static final Logger log = LoggerFactory.getLogger(Poller.class);
    /** How long after the centre first answers this node's share of the leases is settled. */
    private static final Duration SETTLING = Leases.TERM.multipliedBy(2);

    private static final Duration FIRST_LOAD = Duration.ofSeconds(3);

    private final LinkPollers linkPollers;
    private final DeviceSource centre;
    private final DeviceCopies copies;
    private final Runnable keysChanged;
    private final Map<String, Lease> leased = new ConcurrentHashMap<>();
    private final Loop upkeep = new Loop("poller", this::keepUp);
    private volatile @Nullable Map<String, List<Device>> byLink;
    private volatile boolean stopping;
    private @Nullable String version;
    private boolean started;
    private @Nullable Long settledAt;
    private @Nullable Set<DeviceId> copied;

    Poller(
            LinkPollers linkPollers,
            DeviceSource centre,
            Leases leases,
            PollingSettings polling,
            SluiceSettings sluice) {
        this.linkPollers = linkPollers;
        this.centre = centre;
        this.copies = new DeviceCopies(sluice.dataPath().resolve("poller").resolve("devices"));
        this.keysChanged = () -> leases.keysChanged(polling.leaseKind());
        centre.onChange(upkeep::wake);
        leases.spread(polling.leaseKind(), this);
    }

    public Optional<LinkPoller> linkPoller(String link) {
        return leased.containsKey(link) ? linkPollers.find(link) : Optional.empty();
    }

    public Optional<Lease> lease(String link) {
        return Optional.ofNullable(leased.get(link));
    }

    public boolean isIdle() {
        return leased.isEmpty();
    }

    @Override
    public Set<String> keys() {
        return requireNonNullElse(byLink, Map.<String, List<Device>>of()).keySet();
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
        Optional<LinkPoller> linkPoller;
        synchronized (this) {
            leased.remove(lease.key());
            boolean runsOn = lease.isLost() && !stopping && !linkPollers.isTakenOver(lease.key());
            linkPoller = runsOn ? Optional.empty() : linkPollers.remove(lease.key());
        }
        linkPoller.ifPresent(LinkPoller::close);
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
            resumeIfCentreIsAway();
        }
        Map<String, List<Device>> wanted = refresh();
        closeUnleased(link -> !wanted.containsKey(link) || linkPollers.isTakenOver(link));
        update(leased.keySet().stream()
                .flatMap(link -> wanted.getOrDefault(link, List.of()).stream())
                .toList());
        if (settledAt == null) {
            settledAt = System.nanoTime() + SETTLING.toNanos();
        }
        if (System.nanoTime() - settledAt > 0) {
            Set<DeviceId> assigned = linkPollers.assigned();
            if (!stopping && !assigned.equals(copied)) {
                copies.keepOnly(assigned);
                copied = assigned;
            }
        }
        return Duration.ofSeconds(1);
    }

    private Map<String, List<Device>> refresh() {
        String present = centre.devicesVersion();
        if (!present.equals(version)) {
            byLink = centre.devices().stream()
                    .filter(linkPollers::hasDriverFor)
                    .collect(Collectors.groupingBy(Assignment::linkOf));
            version = present;
            keysChanged.run();
        }
        return requireNonNull(byLink);
    }

    /** Does not wait for the connection pool to give up, since every second of that is a hole in history. */
    private void resumeIfCentreIsAway() throws IOException {
        boolean answered = CompletableFuture.runAsync(
                        centre::devicesVersion,
                        task -> Threads.named("poller-start").newThread(task).start())
                .thenApply(loaded -> true)
                .exceptionally(outage -> false)
                .completeOnTimeout(false, FIRST_LOAD.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        if (!answered) {
            List<Assignment> saved = copies.load().stream()
                    .filter(copy -> linkPollers.hasDriverFor(copy.device()))
                    .toList();
            saved.stream()
                    .collect(Collectors.groupingBy(Assignment::link))
                    .values()
                    .forEach(this::assign);
            if (!saved.isEmpty()) {
                log.warn("The centre has not answered, so the poller resumes the {} devices that it had", saved.size());
            }
        }
    }

    /** Points are asked for many devices at once, since an edge pays for each round trip. */
    private void update(List<Device> devices) {
        var unknown = new ArrayList<>(devices.stream()
                .filter(device -> running(device) == null)
                .map(device -> device.id().value())
                .toList());
        var loaded = new HashMap<Long, List<Point>>();
        while (!unknown.isEmpty()) {
            loaded.putAll(centre.points(List.copyOf(unknown)));
            unknown.removeIf(loaded::containsKey);
        }
        devices.stream()
                .collect(Collectors.groupingBy(Assignment::linkOf))
                .forEach((link, ofLink) -> update(link, ofLink, loaded));
    }

    private void update(String link, List<Device> devices, Map<Long, List<Point>> loaded) {
        var assignments = new HashMap<DeviceId, Assignment>();
        for (Device device : devices) {
            List<Point> points = loaded.get(device.id().value());
            Assignment assignment = points == null ? running(device) : new Assignment(device, points);
            if (assignment == null) {
                // Its link poller has just been closed.
                return;
            }
            if (points != null) {
                copies.save(assignment);
            }
            assignments.put(device.id(), assignment);
        }
        synchronized (this) {
            if (leased.containsKey(link)
                    && !assignments.equals(
                            linkPollers.find(link).map(LinkPoller::assignments).orElse(Map.of()))) {
                assign(List.copyOf(assignments.values()));
            }
        }
    }

    /** Null unless a link poller has the device as it is now. */
    private @Nullable Assignment running(Device device) {
        return linkPollers
                .find(Assignment.linkOf(device))
                .map(linkPoller -> linkPoller.assignments().get(device.id()))
                .filter(known -> known.device().equals(device))
                .orElse(null);
    }

    private void assign(List<Assignment> ofOneLink) {
        String link = ofOneLink.get(0).link();
        linkPollers.assign(ofOneLink, () -> lease(link).filter(Lease::isCurrent).isPresent());
    }

    private void closeUnleased(Predicate<String> chosen) {
        linkPollers.links().stream()
                .filter(link -> !leased.containsKey(link) && chosen.test(link))
                .forEach(link -> linkPollers.remove(link).ifPresent(LinkPoller::close));
    }
}
