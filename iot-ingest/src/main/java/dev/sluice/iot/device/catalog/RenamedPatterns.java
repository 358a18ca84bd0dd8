package dev.sluice.iot.device.catalog;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/** Has every pattern that covered a point go on covering it under its new name, also those of other tenants. */
@Component
@ConditionalOnRole(Role.API)
class RenamedPatterns {

    private final Catalogs catalogs;
    private final StoredPatterns stored;
    private final ApplicationEventPublisher events;

    RenamedPatterns(Catalogs catalogs, StoredPatterns stored, ApplicationEventPublisher events) {
        this.events = events;
        this.catalogs = catalogs;
        this.stored = stored;
    }

    /** The catalog still has the old name, since the transaction has not committed. */
    @EventListener
    void follow(PointRenamed rename) {
        Catalog catalog = catalogs.fresh();
        for (TenantId viewer : catalog.viewersOf(rename.devices())) {
            move(viewer, pattern -> follow(pattern, rename, viewer, catalog));
        }
    }

    @EventListener
    void follow(DeviceRenamed rename) {
        for (TenantId viewer : rename.device().viewers()) {
            move(viewer, pattern -> {
                var device = new Glob(requireNonNull(pattern.device()));
                if (!device.matches(rename.fromFor(viewer)) || device.matches(rename.toFor(viewer))) {
                    return Stream.of(pattern);
                }
                var renamed = new PointPattern(rename.toFor(viewer), pattern.point(), pattern.labels());
                return rename.fromFor(viewer).equals(pattern.device())
                        ? Stream.of(renamed)
                        : Stream.of(pattern, renamed);
            });
        }
    }

    private void move(TenantId viewer, Function<PointPattern, Stream<PointPattern>> successors) {
        UnaryOperator<List<PointPattern>> move =
                patterns -> patterns.stream().flatMap(successors).distinct().toList();
        for (StoredPatterns.Selecting one : stored.of(viewer)) {
            List<PointPattern> patterns = move.apply(one.points().patterns());
            if (!patterns.equals(one.points().patterns())) {
                stored.replace(one, PointSelector.parse(patterns));
            }
        }
        events.publishEvent(new PatternsMoved(viewer, move));
    }

    private static Stream<PointPattern> follow(
            PointPattern pattern, PointRenamed rename, TenantId viewer, Catalog catalog) {
        Glob point = new Glob(requireNonNull(pattern.point()));
        if (!point.matches(rename.from()) || point.matches(rename.to())) {
            return Stream.of(pattern);
        }
        Map<Boolean, List<KnownDevice>> matched = catalog.devices(viewer, PointSelector.parse(List.of(pattern)))
                .collect(Collectors.partitioningBy(device -> rename.devices().contains(device.id())));
        List<KnownDevice> renamed = requireNonNull(matched.get(true));
        List<KnownDevice> others = requireNonNull(matched.get(false));
        if (renamed.isEmpty()) {
            return Stream.of(pattern);
        }
        boolean wouldWiden = others.stream().anyMatch(device -> device.points().containsKey(rename.to()));
        Stream<PointPattern> added = wouldWiden
                ? renamed.stream()
                        .map(device -> new PointPattern(device.nameFor(viewer), rename.to(), pattern.labels()))
                : Stream.of(new PointPattern(pattern.device(), rename.to(), pattern.labels()));
        // Whatever pushes the point may go on using its old name.
        boolean stillNeeded = !rename.from().equals(pattern.point())
                || renamed.stream().anyMatch(device -> device.site() == null)
                || others.stream().anyMatch(device -> device.points().containsKey(rename.from()));
        return stillNeeded ? Stream.concat(Stream.of(pattern), added) : added;
    }
}
