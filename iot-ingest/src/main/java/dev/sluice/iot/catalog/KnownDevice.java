package dev.sluice.iot.catalog;

import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantId;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.PointId;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * A device as the pipeline needs it.
 *
 * @param removedPoints points that left the device's list, whose history can still be read
 */
public record KnownDevice(
        DeviceId id,
        Tenant owner,
        String name,
        String protocol,
        boolean enabled,
        Map<String, PointId> points,
        Map<String, PointId> removedPoints) {

    public String nameFor(TenantId viewer) {
        return owner.id().equals(viewer) ? name : Shares.sharedName(owner.name(), name);
    }

    public List<VisiblePoint> pointsFor(TenantId viewer, Predicate<String> wanted) {
        String visibleName = nameFor(viewer);
        return points.entrySet().stream()
                .filter(point -> wanted.test(point.getKey()))
                .map(point -> new VisiblePoint(point.getValue(), id, visibleName, point.getKey()))
                .toList();
    }
}
