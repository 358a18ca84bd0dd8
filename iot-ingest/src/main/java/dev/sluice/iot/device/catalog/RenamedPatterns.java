package dev.sluice.iot.device.catalog;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/** Has every rule and subscription that covered a point go on covering it under its new name, also those of other tenants. */
@Component
@ConditionalOnRole(Role.API)
class RenamedPatterns {

    private final Catalogs catalogs;
    private final StoredPatterns stored;

    RenamedPatterns(Catalogs catalogs, StoredPatterns stored) {
        this.catalogs = catalogs;
        this.stored = stored;
    }

    /** The catalog still has the old name, since the transaction has not committed. */
    @EventListener
    void follow(PointRenamed rename) {
        Catalog catalog = catalogs.fresh();
        for (TenantId viewer : catalog.viewersOf(rename.devices())) {
            for (StoredPatterns.Selecting one : stored.of(viewer)) {
                List<PointPattern> patterns = one.points().patterns().stream()
                        .flatMap(pattern -> follow(pattern, rename, viewer, catalog))
                        .distinct()
                        .toList();
                if (!patterns.equals(one.points().patterns())) {
                    stored.replace(one, PointSelector.parse(patterns));
                }
            }
        }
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
                ? renamed.stream().map(device -> new PointPattern(device.nameFor(viewer), rename.to()))
                : Stream.of(new PointPattern(pattern.device(), rename.to()));
        // Whatever pushes the point may go on using its old name.
        boolean stillNeeded = !rename.from().equals(pattern.point())
                || renamed.stream().anyMatch(device -> device.site() == null)
                || others.stream().anyMatch(device -> device.points().containsKey(rename.from()));
        return stillNeeded ? Stream.concat(Stream.of(pattern), added) : added;
    }
}
