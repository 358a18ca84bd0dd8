package dev.sluice.iot.expression;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.iot.device.DeviceDefinition;
import dev.sluice.iot.device.catalog.Catalog;
import dev.sluice.iot.device.catalog.Glob;
import dev.sluice.iot.device.catalog.KnownDevice;
import dev.sluice.iot.device.catalog.PointPattern;
import dev.sluice.iot.device.catalog.PointSelector;
import dev.sluice.iot.device.catalog.Viewer;
import dev.sluice.iot.device.catalog.VisiblePoint;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the points that references stand for, and notes what is missing. */
public final class Inputs {

    public static final int MOST = 1000;

    private final Catalog catalog;
    private final Viewer viewer;
    private @Nullable String fault;

    public Inputs(Catalog catalog, Viewer viewer) {
        this.catalog = catalog;
        this.viewer = viewer;
    }

    /** The first reason why what it has found is not all. */
    public @Nullable String fault() {
        return fault;
    }

    /** By name, and at most one more than {@link #MOST}. */
    public List<VisiblePoint> of(Reference reference, String ownDevice) {
        String name = requireNonNullElse(reference.device(), ownDevice);
        Stream<KnownDevice> devices = reference.isPattern()
                ? catalog.devices(viewer.tenant(), PointSelector.parse(List.of(new PointPattern(name, "*"))))
                : Stream.ofNullable(catalog.device(viewer.tenant(), name));
        var found = new ArrayList<VisiblePoint>();
        devices.filter(viewer::sees).forEach(device -> {
            // A meter that has never reported has no points yet, and must not pass for one that has no such point.
            if (device.points().isEmpty() && !device.protocol().equals(DeviceDefinition.CALCULATED)) {
                note(device.nameFor(viewer.tenant()) + " has no points yet");
            }
            if (device.removedPoints().containsKey(reference.point())
                    && !device.points().containsKey(reference.point())) {
                note(device.nameFor(viewer.tenant()) + " no longer has " + reference.point());
            }
            pointsOf(device, reference).limit(MOST + 1L - found.size()).forEach(found::add);
        });
        if (found.isEmpty()) {
            note("there is no point " + name + " / " + reference.point());
        }
        found.sort(VisiblePoint.BY_NAME);
        return found;
    }

    private void note(String missing) {
        fault = requireNonNullElse(fault, missing);
    }

    private Stream<VisiblePoint> pointsOf(KnownDevice device, Reference reference) {
        return reference.isPattern() && reference.point().contains("*")
                ? viewer.pointsOf(device, new Glob(reference.point())::matches)
                : Stream.ofNullable(device.points().get(reference.point()))
                        .map(id -> viewer.pointOf(device, reference.point(), id));
    }
}
