package dev.sluice.iot.device.pointlist;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.Scope;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.DeviceStore;
import dev.sluice.iot.device.Point;
import dev.sluice.iot.device.PointDefinition;
import dev.sluice.iot.device.PointStore;
import dev.sluice.iot.driver.Drivers;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Replaces, edits and extends the point list of one device. */
@Service
@ConditionalOnRole(Role.API)
class DeviceLists {

    private final DeviceStore devices;
    private final PointStore points;
    private final Drivers drivers;
    private final ListKeeper keeper;

    DeviceLists(DeviceStore devices, PointStore points, Drivers drivers, ListKeeper keeper) {
        this.devices = devices;
        this.points = points;
        this.drivers = drivers;
        this.keeper = keeper;
    }

    ImportResult replace(Caller caller, String name, PointList list, boolean dryRun) {
        String only = list.onlyDevice();
        return keeper.change(caller, dryRun, () -> {
            Device device = devices.require(caller.tenant(), name);
            Stream.of(only)
                    .filter(label ->
                            !label.isEmpty() && !label.equals(name) && !label.equals(drivers.identityOf(device)))
                    .forEach(label -> list.report()
                            .warn("The file is for device " + Problem.quote(label)
                                    + ", which is neither this device's name nor its number."));
            return store(caller, device, list, List.of(), dryRun);
        });
    }

    void clear(Caller caller, String name) {
        keeper.change(caller, false, () -> keeper.replace(caller, devices.require(caller.tenant(), name), List.of()));
    }

    /** Adds to the list, and leaves the points that it has as they are. */
    ImportResult extend(Caller caller, String name, JsonNode discovered, boolean dryRun) {
        return keeper.change(caller, dryRun, () -> {
            Device device = devices.require(caller.tenant(), name);
            List<PointDefinition> known = keeper.listOf(device);
            Set<String> taken =
                    known.stream().map(PointDefinition::name).collect(Collectors.toCollection(HashSet::new));
            var rows = new ArrayList<JsonNode>();
            for (JsonNode row : discovered) {
                String given = row.path("name").asString();
                String base = given.codePoints()
                        .limit(90)
                        .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                        .toString()
                        .strip();
                String unique = given.length() > PointColumns.MAX_NAME ? base : given;
                for (int copy = 2; !taken.add(unique); copy++) {
                    unique = base + " (" + copy + ")";
                }
                rows.add(((ObjectNode) row).put("name", unique));
            }
            var list = new PointList(
                    Sheet.of(rows), new Vocabulary(drivers.all(), ImportOptions.NONE), ImportOptions.NONE);
            return store(caller, device, list, known, dryRun);
        });
    }

    /** Sets the given columns of one point; null clears one. A new name keeps the point's history. */
    Map<String, Object> edit(Caller caller, String name, String pointName, Map<String, @Nullable Object> changes) {
        return keeper.change(caller, false, () -> {
            Device device = devices.require(caller.tenant(), name);
            ListKeeper.refuseIfTemplated(device);
            List<Point> all = points.of(device.id());
            Point point = all.stream()
                    .filter(other -> other.name().equals(pointName))
                    .findFirst()
                    .orElseThrow(() -> Problem.notFound("point", pointName));
            PointDefinition edited = PointColumns.edited(point.definition(), changes, drivers.of(device));
            keeper.rename(caller.tenant(), List.of(device), pointName, edited.name());
            if (edited.writable()) {
                caller.require(Scope.CONTROL);
            }
            List<PointDefinition> next = all.stream()
                    .map(other -> other.id().equals(point.id()) ? edited : other.definition())
                    .toList();
            keeper.checkInputs(caller.tenant(), device.definition().protocol(), next);
            keeper.store(device, next);
            return edited.columns();
        });
    }

    private ImportResult store(
            Caller caller, Device device, PointList list, List<PointDefinition> kept, boolean dryRun) {
        var all = new ArrayList<>(kept);
        all.addAll(list.parseAll(drivers.of(device)));
        return ImportResult.of(list, all, keeper.replace(caller, device, all), dryRun);
    }
}
