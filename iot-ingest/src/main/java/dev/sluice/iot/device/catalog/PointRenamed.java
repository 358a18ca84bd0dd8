package dev.sluice.iot.device.catalog;

import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantId;
import dev.sluice.iot.device.DeviceId;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Published in the transaction that renames a point on some devices of one tenant, for whatever refers to it by name. */
public record PointRenamed(Tenant owner, Set<DeviceId> devices, String from, String to) {

    /** What each tenant that sees any of the devices calls them. */
    public Map<TenantId, Set<String>> namesByViewer(Catalog catalog) {
        var names = new HashMap<TenantId, Set<String>>();
        devices.stream()
                .flatMap(id -> Stream.ofNullable(catalog.device(id)))
                .forEach(device -> device.viewers()
                        .forEach(viewer -> names.computeIfAbsent(viewer, any -> new HashSet<>())
                                .add(device.nameFor(viewer))));
        return names;
    }
}
