package dev.sluice.iot.driver.polling;

import dev.sluice.core.clock.Freezes;
import dev.sluice.core.lease.Leases;
import dev.sluice.core.lease.Rivals;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.role.RunsOnEdge;
import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.driver.Driver;
import dev.sluice.iot.driver.Drivers;
import dev.sluice.iot.edge.spool.Outlet;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** The link pollers that are running on this node, by the name of their link. */
@Component
@RunsOnEdge
@ConditionalOnRole(Role.POLLER)
class LinkPollers {

    private static final Logger log = LoggerFactory.getLogger(LinkPollers.class);

    private final Map<String, LinkPoller> linkPollers = new ConcurrentHashMap<>();
    private final Drivers drivers;
    private final Outlet outlet;
    private final Leases leases;
    private final PollMeters meters;
    private final Rivals rivals;
    private final String leaseKind;
    private final Freezes freezes;

    LinkPollers(
            Drivers drivers,
            Outlet outlet,
            Leases leases,
            Rivals rivals,
            PollingSettings settings,
            MeterRegistry registry,
            Freezes freezes) {
        this.rivals = rivals;
        this.leaseKind = settings.leaseKind();
        this.drivers = drivers;
        this.outlet = outlet;
        this.leases = leases;
        this.meters = PollMeters.in(registry);
        Gauge.builder(
                        "sluice.devices",
                        () -> devices()
                                .filter(device -> device.health() != null
                                        && device.outage().isEmpty())
                                .count())
                .tag("status", "online")
                .register(registry);
        Gauge.builder(
                        "sluice.devices",
                        () -> devices()
                                .filter(device -> device.outage().isPresent())
                                .count())
                .tag("status", "offline")
                .register(registry);
        this.freezes = freezes;
    }

    Optional<LinkPoller> find(String link) {
        return Optional.ofNullable(linkPollers.get(link));
    }

    Set<String> links() {
        return Set.copyOf(linkPollers.keySet());
    }

    Stream<PolledDevice> devices() {
        return linkPollers.values().stream().flatMap(linkPoller -> linkPoller.devices().stream());
    }

    Set<DeviceId> assigned() {
        return linkPollers.values().stream()
                .flatMap(linkPoller -> linkPoller.assignments().keySet().stream())
                .collect(Collectors.toSet());
    }

    boolean hasDriverFor(Device device) {
        return drivers.find(device.definition().protocol()).isPresent();
    }

    /** The assignments are those of one link, and there is at least one. */
    void assign(List<Assignment> assignments, BooleanSupplier leased) {
        Device first = assignments.get(0).device();
        Driver driver = drivers.require(first.definition().protocol());
        try {
            boolean oneMaster = driver.allowsOneMaster(first);
            linkPollers
                    .computeIfAbsent(
                            assignments.get(0).link(),
                            link -> new LinkPoller(
                                    link,
                                    driver.link(first),
                                    outlet::offer,
                                    meters,
                                    freezes,
                                    () -> mayPoll(oneMaster, leased)))
                    .assign(assignments.stream()
                            .collect(Collectors.toMap(
                                    assignment -> assignment.device().id(), assignment -> assignment)));
        } catch (RuntimeException | LinkageError e) {
            log.error("The driver cannot make a link for device {}", first.name(), e);
        }
    }

    /** In doubt a poller goes on, since a gap is worse than a value read twice, unless two masters would garble the line. */
    private boolean mayPoll(boolean oneMaster, BooleanSupplier leased) {
        if (!oneMaster) {
            return !rivals.isSuperseded(leaseKind);
        }
        if (!leases.isInTouch()) {
            return !rivals.mayBeSuperseded(leaseKind);
        }
        return leased.getAsBoolean() || !leases.hasRivals(leaseKind);
    }

    /** Whether another node is known to have taken the link over. */
    boolean isTakenOver(String link) {
        return rivals.isSuperseded(leaseKind) || leases.isHeldByAnother(leaseKind, link);
    }

    /** The caller closes the link poller, which may take as long as a poll. */
    Optional<LinkPoller> remove(String link) {
        return Optional.ofNullable(linkPollers.remove(link));
    }
}
