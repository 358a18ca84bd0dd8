package dev.sluice.iot.calculated;

import dev.sluice.core.access.Tenant;
import dev.sluice.iot.device.catalog.Catalog;
import dev.sluice.iot.device.catalog.KnownDevice;
import dev.sluice.iot.device.catalog.Viewer;
import dev.sluice.iot.device.catalog.VisiblePoint;
import dev.sluice.iot.expression.Expression;
import dev.sluice.iot.expression.Inputs;
import dev.sluice.iot.expression.Reference;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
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
        var finder = new Inputs(catalog, Viewer.of(device.owner().id()));
        var places = new LinkedHashMap<Input, Integer>();
        var operands = new ArrayList<List<Integer>>();

        for (Reference reference : expression.references()) {
            List<Input> found = finder.of(reference, device.name()).stream()
                    .map(one -> new Input(
                            one,
                            Optional.ofNullable(catalog.device(one.device()))
                                    .map(KnownDevice::revision)
                                    .orElse(0L)))
                    .toList();
            operands.add(found.stream()
                    .map(input -> places.computeIfAbsent(input, any -> places.size()))
                    .toList());
        }
        var binding =
                new Binding(device.owner(), point, expression, List.copyOf(places.keySet()), operands, finder.fault());
        return places.size() > Inputs.MOST ? binding.refused("it has more than " + Inputs.MOST + " inputs") : binding;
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
}
