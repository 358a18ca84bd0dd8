package dev.sluice.iot.calculated;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.device.catalog.Catalog;
import dev.sluice.iot.device.catalog.Catalogs;
import dev.sluice.iot.device.catalog.KnownDevice;
import dev.sluice.iot.device.catalog.VisiblePoint;
import dev.sluice.iot.expression.Expression;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** Every calculated point with its inputs, as the catalog has them now. */
@Component
@ConditionalOnRole({Role.API, Role.PIPELINE})
public class Bindings {

    private static final int MOST_INPUTS_OF_A_TENANT = 200_000;

    /** Both are by a point's id. In {@code byPoint}, a calculated input comes before the points that read it. */
    record Graph(Map<Long, Binding> byPoint, Map<Long, List<Binding>> byInput) {

        List<Binding> readersOf(long point) {
            return byInput.getOrDefault(point, List.of());
        }
    }

    private final Catalog catalog;
    private final Set<DeviceId> withExpressions = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean changed = new AtomicBoolean();
    private Map<String, Expression> parsed = Map.of();
    private Graph graph = new Graph(Map.of(), Map.of());

    Bindings(Catalogs catalogs) {
        this.catalog = catalogs.asLoaded();
        catalog.onChange(this::noteChange);
    }

    /** The devices that a point's values come from. */
    public Set<DeviceId> sourcesOf(PointId point, DeviceId device) {
        Graph known = graph();
        var sources = new HashSet<>(Set.of(device));
        var seen = new HashSet<Long>();
        var next = new ArrayDeque<>(List.of(point.value()));
        while (!next.isEmpty()) {
            Stream.ofNullable(known.byPoint().get(next.remove()))
                    .flatMap(binding -> binding.inputs().stream())
                    .filter(input -> seen.add(input.id()))
                    .forEach(input -> {
                        sources.add(input.point().device());
                        next.add(input.id());
                    });
        }
        return sources;
    }

    boolean isEmpty() {
        return withExpressions.isEmpty();
    }

    /** The same object for as long as nothing changes. */
    synchronized Graph graph() {
        if (changed.getAndSet(false)) {
            Map<Long, Binding> byPoint = inOrder(bindAll());
            var byInput = new HashMap<Long, List<Binding>>();
            byPoint.values()
                    .forEach(binding -> binding.inputs()
                            .forEach(input -> byInput.computeIfAbsent(input.id(), any -> new ArrayList<>(1))
                                    .add(binding)));
            graph = byPoint.equals(graph.byPoint()) ? graph : new Graph(byPoint, byInput);
        }
        return graph;
    }

    private void noteChange(DeviceId id) {
        KnownDevice device = catalog.device(id);
        if (device != null && !device.expressions().isEmpty()) {
            withExpressions.add(id);
        } else {
            withExpressions.remove(id);
        }
        changed.set(true);
    }

    private Map<Long, Binding> bindAll() {
        var all = new LinkedHashMap<Long, Binding>();
        var texts = new HashMap<String, Expression>();
        var inputs = new HashMap<TenantId, Integer>();
        withExpressions.stream()
                .sorted(Comparator.comparingLong(DeviceId::value))
                .flatMap(id -> Stream.ofNullable(catalog.device(id)))
                .forEach(device -> device.expressions().forEach((name, text) -> {
                    var point = new VisiblePoint(
                            requireNonNull(device.points().get(name)), device.id(), device.name(), name);
                    Expression expression = texts.computeIfAbsent(
                            text, same -> requireNonNullElseGet(parsed.get(text), () -> new Expression(text)));
                    Binding binding = inputs.getOrDefault(device.owner().id(), 0) < MOST_INPUTS_OF_A_TENANT
                            ? Binding.of(catalog, device, point, expression)
                            : new Binding(
                                    device.owner(),
                                    point,
                                    expression,
                                    List.of(),
                                    List.of(),
                                    "the tenant's calculated points have more than " + MOST_INPUTS_OF_A_TENANT
                                            + " inputs");
                    inputs.merge(device.owner().id(), binding.inputs().size(), Integer::sum);
                    all.put(binding.id(), device.enabled() ? binding : binding.refused("its device is disabled"));
                }));
        parsed = texts;
        return all;
    }

    /** Saving refuses a circle, but shares between tenants can still close one. */
    private static Map<Long, Binding> inOrder(Map<Long, Binding> unplaced) {
        var ordered = new LinkedHashMap<Long, Binding>();
        for (int before = -1; ordered.size() > before; ) {
            before = ordered.size();
            List<Binding> ready = unplaced.values().stream()
                    .filter(binding -> binding.inputs().stream().noneMatch(input -> unplaced.containsKey(input.id())))
                    .toList();
            ready.forEach(binding -> ordered.put(binding.id(), requireNonNull(unplaced.remove(binding.id()))));
        }
        unplaced.forEach((id, binding) -> ordered.put(id, binding.refused("its inputs go round in a circle")));
        return ordered;
    }
}
