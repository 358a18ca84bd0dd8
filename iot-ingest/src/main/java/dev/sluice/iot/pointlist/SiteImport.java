package dev.sluice.iot.pointlist;

import dev.sluice.core.access.Caller;
import dev.sluice.core.problem.Names;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.DeviceStore;
import dev.sluice.iot.device.PointDefinition;
import dev.sluice.iot.driver.Driver;
import dev.sluice.iot.driver.Drivers;
import dev.sluice.iot.driver.Fields;
import dev.sluice.iot.inventory.DeviceForm;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** Replaces the lists of all the devices that one file covers, or of none. */
@Service
@ConditionalOnRole(Role.API)
class SiteImport {

    private final DeviceStore devices;
    private final Drivers drivers;
    private final DeviceForm form;
    private final ListKeeper keeper;

    /** How to register the devices that the file names and the tenant lacks. */
    record Template(String protocol, boolean enabled) {}

    private record Part(Device device, boolean created, List<PointDefinition> points) {}

    SiteImport(DeviceStore devices, Drivers drivers, DeviceForm form, ListKeeper keeper) {
        this.devices = devices;
        this.drivers = drivers;
        this.form = form;
        this.keeper = keeper;
    }

    ImportResult.OfMany run(Caller caller, PointList list, @Nullable Template template, boolean dryRun) {
        return keeper.change(caller, dryRun, () -> {
            List<Device> owned = devices.ownedBy(caller.tenant());
            Map<String, List<Device>> byName = owned.stream().collect(Collectors.groupingBy(Device::name));
            Map<String, List<Device>> byNumber = owned.stream().collect(Collectors.groupingBy(drivers::identityOf));
            var parts = new LinkedHashMap<DeviceId, Part>();
            list.byDevice().forEach((label, rows) -> {
                List<Device> matches = byName.getOrDefault(label, byNumber.getOrDefault(label, List.of()));
                try {
                    Device device = choose(caller, label, matches, template);
                    if (parts.put(
                                    device.id(),
                                    new Part(device, matches.isEmpty(), list.parse(rows, drivers.of(device))))
                            != null) {
                        throw Problem.invalid(
                                "device",
                                "the file names " + Problem.quote(device.name())
                                        + " both by name and by number. Use one.");
                    }
                } catch (Problem problem) {
                    if (problem.errors().isEmpty()) {
                        throw problem;
                    }
                    problem.errors()
                            .forEach(error -> list.report().error(rows.get(0).line(), error.field(), error.message()));
                }
            });
            list.report().throwIfInvalid();
            devices.checkCount(caller.tenant());
            List<ImportResult.OfDevice> results = parts.values().stream()
                    .map(part -> new ImportResult.OfDevice(
                            part.device().name(),
                            part.created(),
                            part.points().stream().map(PointDefinition::columns).toList(),
                            keeper.replace(caller, part.device(), part.points())))
                    .toList();
            return new ImportResult.OfMany(results, list.report().warnings(), list.ignoredColumns(), dryRun);
        });
    }

    private Device choose(Caller caller, String label, List<Device> matches, @Nullable Template template) {
        if (label.isEmpty()) {
            throw Problem.invalid(
                    "device", "is missing. Add a device column, or name yours with map=device:YourColumn.");
        }
        if (matches.size() > 1) {
            throw Problem.invalid(
                    "device",
                    "%s is the number of both %s and %s. Use names in the device column."
                            .formatted(
                                    label,
                                    Problem.quote(matches.get(0).name()),
                                    Problem.quote(matches.get(1).name())));
        }
        if (matches.size() == 1) {
            return matches.get(0);
        }
        if (template == null) {
            throw Problem.invalid(
                    "device",
                    "no device has the name or number " + Problem.quote(label)
                            + ". Register it first, or pass createAs=bacnet-ip or createAs=push.");
        }
        var body = new HashMap<String, Object>(Map.of("protocol", template.protocol(), "enabled", template.enabled()));
        drivers.find(template.protocol())
                .flatMap(Driver::identitySetting)
                .ifPresent(setting -> body.put(setting, label));
        keeper.admitDevice(caller);
        return devices.save(caller.tenant(), Names.check("device", label), form.read(Fields.of(body)));
    }
}
