package dev.sluice.iot.catalog;

import dev.sluice.core.access.TenantId;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.value.ValueBatch;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Every device and point at one moment, as each tenant sees them. */
public final class Catalog {

    private final Map<DeviceId, KnownDevice> byId = new HashMap<>();
    private final Map<TenantId, Map<String, KnownDevice>> byViewer = new HashMap<>();

    Catalog(Collection<KnownDevice> devices, Shares shares) {
        for (KnownDevice device : devices) {
            byId.put(device.id(), device);
            show(device, device.owner().id());
            shares.of(device.id()).forEach(viewer -> show(device, viewer));
        }
    }

    public @Nullable KnownDevice device(TenantId viewer, String name) {
        return byViewer.getOrDefault(viewer, Map.of()).get(name);
    }

    public List<VisiblePoint> select(TenantId viewer, PointSelector selector) {
        var selected = new ArrayList<VisiblePoint>();
        byViewer.getOrDefault(viewer, Map.of())
                .forEach((name, device) ->
                        selector.pointsOf(name).ifPresent(wanted -> selected.addAll(device.pointsFor(viewer, wanted))));
        return selected;
    }

    /** False if the batch holds a point that was made after this picture was taken, or has gone since. */
    public boolean knows(ValueBatch batch) {
        KnownDevice device = byId.get(batch.device());
        return device != null
                && batch.readings().stream().allMatch(reading -> device.points().containsKey(reading.name()));
    }

    private void show(KnownDevice device, TenantId viewer) {
        byViewer.computeIfAbsent(viewer, tenant -> new HashMap<>()).put(device.nameFor(viewer), device);
    }
}
