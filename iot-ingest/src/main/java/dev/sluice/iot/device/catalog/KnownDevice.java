package dev.sluice.iot.device.catalog;

import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantId;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.PointId;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A device as the pipeline needs it. Pushed points are added to its maps, and any other change replaces it.
 *
 * @param site null unless it is polled
 * @param guests the other tenants that may read it
 * @param removedPoints points that left the device's list, whose history can still be read
 * @param expressions those of its calculated points, by name
 */
public record KnownDevice(
        DeviceId id,
        Tenant owner,
        String name,
        String protocol,
        @Nullable String site,
        boolean enabled,
        List<TenantId> guests,
        Map<String, PointId> points,
        Map<String, PointId> removedPoints,
        Map<String, String> expressions,
        Map<String, String> labels,
        long revision) {

    public static String sharedName(String owner, String device) {
        return owner + ":" + device;
    }

    public List<TenantId> viewers() {
        return Stream.concat(Stream.of(owner.id()), guests.stream()).toList();
    }

    public String nameFor(TenantId viewer) {
        return owner.id().equals(viewer) ? name : sharedName(owner.name(), name);
    }

    public Stream<VisiblePoint> pointsFor(TenantId viewer, Predicate<String> wanted) {
        return Viewer.of(viewer).pointsOf(this, wanted);
    }

    /** Labels are the owner's, so they select nothing for a guest. */
    public Map<String, String> labelsFor(TenantId viewer) {
        return owner.id().equals(viewer) ? labels : Map.of();
    }

    Footprint footprint() {
        return Stream.concat(points.keySet().stream(), removedPoints.keySet().stream())
                .map(Footprint::ofPoint)
                .reduce(Footprint.ofDevice(), Footprint::plus)
                .plus(Footprint.ofBytes(300L * labels.size()
                        + expressions.values().stream()
                                .mapToLong(text -> 500 + 2L * text.length())
                                .sum()));
    }
}
