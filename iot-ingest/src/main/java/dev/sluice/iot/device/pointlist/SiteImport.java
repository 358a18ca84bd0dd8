package dev.sluice.iot.device.pointlist;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.access.Caller;
import dev.sluice.core.problem.Names;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.DeviceDefinition;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.DeviceStore;
import dev.sluice.iot.device.PointDefinition;
import dev.sluice.iot.device.inventory.DeviceForm;
import dev.sluice.iot.driver.Drivers;
import dev.sluice.iot.driver.Fields;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
    record Creation(String protocol, boolean enabled) {}

    private record Part(Device device, boolean created, List<PointDefinition> points) {}

    SiteImport(DeviceStore devices, Drivers drivers, DeviceForm form, ListKeeper keeper) {
        this.devices = devices;
        this.drivers = drivers;
        this.form = form;
        this.keeper = keeper;
    }

    ImportResult.OfMany run(
            Caller caller, PointList list, @Nullable String site, @Nullable Creation creation, boolean dryRun) {
        return keeper.change(caller, dryRun, () -> {
            var known = new SiteDevices(devices.ownedBy(caller.tenant()), drivers, site);
            var parts = new LinkedHashMap<DeviceId, Part>();
            list.byDevice()
                    .forEach((label, rows) -> list.report()
                            .noteProblemsOf(rows.get(0).line(), () -> {
                                Optional<Device> found = known.find(label);
                                Device device = found.orElseGet(
                                        () -> create(caller, known.newName(label), label, site, creation));
                                if (parts.put(
                                                device.id(),
                                                new Part(device, found.isEmpty(), list.parse(rows, drivers.of(device))))
                                        != null) {
                                    throw Problem.invalid(
                                            "device",
                                            "the file names " + Problem.quote(device.name())
                                                    + " both by name and by number. Use one.");
                                }
                            }));
            list.report().throwIfInvalid();
            devices.checkCount(caller.tenant());
            List<ImportResult.OfDevice> results = parts.values().stream()
                    .map(part -> store(caller, part, list.report()))
                    .toList();
            return new ImportResult.OfMany(results, list.warnings(), list.ignoredColumns(), dryRun);
        });
    }

    private ImportResult.OfDevice store(Caller caller, Part part, Report report) {
        List<String> removed = keeper.replace(caller, part.device(), part.points());
        if (!removed.isEmpty()) {
            report.warn("This removes %d points of %s. If the file is for another building, pass its site."
                    .formatted(removed.size(), Problem.quote(part.device().name())));
        }
        return new ImportResult.OfDevice(
                part.device().name(),
                part.created(),
                part.points().stream().map(PointDefinition::columns).toList(),
                removed);
    }

    private Device create(
            Caller caller, String name, String label, @Nullable String site, @Nullable Creation creation) {
        if (creation == null) {
            throw Problem.invalid(
                    "device",
                    "no device has the name or number " + Problem.quote(label)
                            + (site == null ? "" : " at the site " + Problem.quote(site))
                            + ". Register it first, or pass createAs=bacnet-ip or createAs=push.");
        }
        var body = new HashMap<String, Object>(Map.of("protocol", creation.protocol(), "enabled", creation.enabled()));
        drivers.find(creation.protocol()).ifPresent(driver -> {
            driver.identitySetting().ifPresent(setting -> body.put(setting, label));
            body.put("site", requireNonNullElse(site, DeviceDefinition.DEFAULT_SITE));
        });
        keeper.admitDevice(caller);
        return devices.save(caller.tenant(), Names.check("device", name), form.read(Fields.of(body)));
    }
}
