package dev.sluice.iot.device.catalog;

import dev.sluice.core.access.TenantId;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.value.Reading;
import dev.sluice.iot.value.ValueBatch;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every device and point, as each tenant sees them. One thread changes it, a device at a time, while others read. */
public final class Catalog {
    private final Map<DeviceId, KnownDevice> byId = new ConcurrentHashMap<>();
    private final Map<TenantId, NavigableMap<String, KnownDevice>> byViewer = new ConcurrentHashMap<>();
    private final List<Consumer<DeviceId>> listeners = new CopyOnWriteArrayList<>();
    private final Footprints footprints;

    public Catalog(Footprints footprints) {
        this.footprints = footprints;
    }

    /** {@code listener} runs after a device or its points have changed, and must be quick. */
    public void onChange(Consumer<DeviceId> listener) {
        listeners.add(listener);
    }

    public Set<DeviceId> ids() {
        return Collections.unmodifiableSet(byId.keySet());
    }

    public @Nullable KnownDevice device(DeviceId id) {
        return byId.get(id);
    }

    public @Nullable KnownDevice device(TenantId viewer, String name) {
        return visibleTo(viewer).get(name);
    }

    public List<TenantId> guestsOf(DeviceId id) {
        KnownDevice device = byId.get(id);
        return device == null ? List.of() : device.guests();
    }

    Set<TenantId> viewersOf(Set<DeviceId> devices) {
        return devices.stream()
                .flatMap(id -> Stream.ofNullable(byId.get(id)))
                .flatMap(device -> device.viewers().stream())
                .collect(Collectors.toSet());
    }

    /** The batch with the names that its device and points have now, since one may have been renamed while its values were on their way. */
    public ValueBatch withPresentNames(ValueBatch sent) {
        KnownDevice device = byId.get(sent.device());
        ValueBatch batch = device == null || device.name().equals(sent.deviceName()) ? sent : sent.named(device.name());
        if (device == null
                || device.site() == null
                || IntStream.range(0, batch.readings().size())
                        .mapToObj(batch.readings()::name)
                        .allMatch(device.points()::containsKey)) {
            return batch;
        }
        Map<PointId, String> names = new HashMap<>();
        device.points().forEach((name, id) -> names.put(id, name));
        return batch.with(batch.readings().stream()
                .map(one -> new Reading(
                        one.point(),
                        names.getOrDefault(one.point(), one.name()),
                        one.value(),
                        one.at(),
                        one.quality(),
                        one.reason()))
                .toList());
    }

    public Stream<KnownDevice> devices(TenantId viewer, PointSelector selector) {
        return selector.devicesIn(visibleTo(viewer)).stream()
                .map(Map.Entry::getValue)
                .filter(device -> selector.pointsOf(device, viewer).isPresent());
    }

    public Stream<VisiblePoint> select(TenantId viewer, PointSelector selector) {
        return select(Viewer.of(viewer), selector);
    }

    public Stream<VisiblePoint> select(Viewer viewer, PointSelector selector) {
        return selector.devicesIn(visibleTo(viewer.tenant())).stream()
                .map(Map.Entry::getValue)
                .filter(viewer::sees)
                .flatMap(device -> selector.pointsOf(device, viewer.tenant()).stream()
                        .flatMap(wanted -> viewer.pointsOf(device, wanted)));
    }

    /** By a device's name. */
    public Function<String, Map<String, String>> labelsFor(TenantId viewer) {
        return name -> {
            KnownDevice device = device(viewer, name);
            return device == null ? Map.of() : device.labelsFor(viewer);
        };
    }

    /**
     * False if the batch holds a point that has yet to be loaded, or has gone since. It waits for a change in progress, so
     * the listeners have heard of every point that it knows.
     */
    public synchronized boolean knows(ValueBatch batch) {
        KnownDevice device = byId.get(batch.device());
        return device != null
                && batch.readings().stream()
                        .allMatch(reading ->
                                reading.point().equals(device.points().get(reading.name())));
    }

    synchronized void put(KnownDevice device) {
        KnownDevice old = byId.put(device.id(), device);
        for (TenantId viewer : device.viewers()) {
            byViewer.computeIfAbsent(viewer, any -> new ConcurrentSkipListMap<>())
                    .put(device.nameFor(viewer), device);
        }
        footprints.add(device.owner().id(), device.footprint());
        retire(old);
        announce(device.id());
    }

    synchronized void remove(DeviceId id) {
        retire(byId.remove(id));
        announce(id);
    }

    synchronized void addPoint(DeviceId deviceId, String name, PointId id) {
        KnownDevice device = byId.get(deviceId);
        if (device == null) {
            return;
        }
        boolean isNew =
                device.points().put(name, id) == null && device.removedPoints().remove(name) == null;
        if (isNew) {
            footprints.add(device.owner().id(), Footprint.ofPoint(name));
        }
        announce(deviceId);
    }

    /** Its names may have gone to a newer version of it, or to another device. */
    @SuppressWarnings("ReferenceEquality")
    private void retire(@Nullable KnownDevice old) {
        if (old == null) {
            return;
        }
        for (TenantId viewer : old.viewers()) {
            visibleTo(viewer).computeIfPresent(old.nameFor(viewer), (name, shown) -> shown == old ? null : shown);
        }
        footprints.add(old.owner().id(), Footprint.NONE.minus(old.footprint()));
    }

    private void announce(DeviceId id) {
        listeners.forEach(listener -> listener.accept(id));
    }

    private NavigableMap<String, KnownDevice> visibleTo(TenantId viewer) {
        return byViewer.getOrDefault(viewer, Collections.emptyNavigableMap());
    }
}
