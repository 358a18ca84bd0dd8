package dev.sluice.iot.calculated;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantId;
import dev.sluice.iot.device.DeviceDefinition;
import dev.sluice.iot.device.catalog.Catalog;
import dev.sluice.iot.device.catalog.Glob;
import dev.sluice.iot.device.catalog.KnownDevice;
import dev.sluice.iot.device.catalog.PointPattern;
import dev.sluice.iot.device.catalog.PointSelector;
import dev.sluice.iot.device.catalog.VisiblePoint;
import dev.sluice.iot.expression.Expression;
import dev.sluice.iot.expression.Reference;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A calculated point with the points that its expression stands for. It is equal to another as long as none of them has changed.
 *
 * @param inputs each point once
 * @param operands for each of the expression's references, the places of its points among the inputs
 * @param fault why it can have no value, such as a missing input
 */
record Binding(
        Tenant owner,
        VisiblePoint point,
        Expression expression,
        List<Input> inputs,
        List<List<Integer>> operands,
        @Nullable String fault) {

    private static final int MOST_INPUTS = 1000;

    /** {@code revision} is its device's. */
    record Input(VisiblePoint point, long revision) {
        long id() {
            return point.id().value();
        }

        String name() {
            return point.deviceName() + " / " + point.name();
        }
    }

    static Binding of(Catalog catalog, KnownDevice device, VisiblePoint point, Expression expression) {
        TenantId viewer = device.owner().id();
        var places = new LinkedHashMap<Input, Integer>();
        var operands = new ArrayList<List<Integer>>();
        var faults = new ArrayList<String>();
        for (Reference reference : expression.references()) {
            List<Input> found =
                    find(catalog, viewer, requireNonNullElse(reference.device(), device.name()), reference, faults);
            operands.add(found.stream()
                    .map(input -> places.computeIfAbsent(input, any -> places.size()))
                    .toList());
        }
        var binding = new Binding(
                device.owner(),
                point,
                expression,
                List.copyOf(places.keySet()),
                operands,
                faults.isEmpty() ? null : faults.get(0));
        return places.size() > MOST_INPUTS ? binding.refused("it has more than " + MOST_INPUTS + " inputs") : binding;
    }

    /** The same point, which reads nothing and is bad. */
    Binding refused(String why) {
        return new Binding(owner, point, expression, List.of(), List.of(), why);
    }

    long id() {
        return point.id().value();
    }

    /** The longest time that a rate looks back. */
    long window() {
        return expression.references().stream()
                .mapToLong(Reference::window)
                .max()
                .orElse(0);
    }

    /** Whether a result depends on more than each input's last value. */
    boolean remembers() {
        return expression.references().stream()
                .anyMatch(reference -> reference.window() > 0 || reference.kind() == Reference.Kind.UNCHANGED_FOR);
    }

    private static List<Input> find(
            Catalog catalog, TenantId viewer, String device, Reference reference, List<String> faults) {
        Stream<KnownDevice> devices = reference.isPattern()
                ? catalog.devices(viewer, PointSelector.parse(List.of(new PointPattern(device, "*"))))
                : Stream.ofNullable(catalog.device(viewer, device));
        var found = new ArrayList<Input>();
        devices.forEach(one -> {
            // A meter that has never reported has no points yet, and must not pass for one that has no such point.
            if (one.points().isEmpty() && !one.protocol().equals(DeviceDefinition.CALCULATED)) {
                faults.add(one.nameFor(viewer) + " has no points yet");
            }
            pointsOf(one, viewer, reference)
                    .limit(MOST_INPUTS + 1L - found.size())
                    .forEach(point -> found.add(new Input(point, one.revision())));
        });
        if (found.isEmpty()) {
            faults.add("there is no point " + device + " / " + reference.point());
        }
        found.sort(Comparator.comparing(Input::name));
        return found;
    }

    private static Stream<VisiblePoint> pointsOf(KnownDevice device, TenantId viewer, Reference reference) {
        return reference.isPattern() && reference.point().contains("*")
                ? device.pointsFor(viewer, new Glob(reference.point())::matches)
                : Stream.ofNullable(device.points().get(reference.point()))
                        .map(id -> new VisiblePoint(id, device.id(), device.nameFor(viewer), reference.point()));
    }
}
