package dev.sluice.iot.device.catalog;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.Labels;
import dev.sluice.core.access.TenantId;
import dev.sluice.iot.device.PointId;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Who is looking.
 *
 * @param limit what its access is limited to
 * @param chosen what it has asked to see
 */
public record Viewer(TenantId tenant, Map<String, String> limit, Map<String, String> chosen) {

    public static Viewer of(Caller caller) {
        return new Viewer(caller.tenant().id(), caller.labels(), Map.of());
    }

    public static Viewer of(TenantId tenant) {
        return new Viewer(tenant, Map.of(), Map.of());
    }

    public Viewer choosing(Map<String, String> labels) {
        return new Viewer(tenant, limit, labels);
    }

    public boolean sees(KnownDevice device) {
        return Labels.select(limit, device.labelsFor(tenant)) && Labels.select(chosen, device.labelsFor(tenant));
    }

    /** The reasons of a calculated point name its inputs, which may be on devices that this viewer must not know of. */
    public VisiblePoint pointOf(KnownDevice device, String name, PointId id) {
        boolean seesAll = limit.isEmpty() && device.owner().id().equals(tenant);
        return new VisiblePoint(
                id,
                device.id(),
                device.nameFor(tenant),
                name,
                !seesAll
                        && (device.expressions().containsKey(name)
                                || device.removedPoints().containsKey(name)));
    }

    public Stream<VisiblePoint> pointsOf(KnownDevice device, Predicate<String> wanted) {
        return device.points().entrySet().stream()
                .filter(point -> wanted.test(point.getKey()))
                .map(point -> pointOf(device, point.getKey(), point.getValue()));
    }
}
