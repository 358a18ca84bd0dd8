package dev.sluice.iot.device.pointlist;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.problem.Names;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.DeviceStore;
import dev.sluice.iot.device.PointDefinition;
import dev.sluice.iot.device.inventory.DeviceSaved;
import dev.sluice.iot.device.pointlist.TemplateStore.DeviceTemplate;
import dev.sluice.iot.driver.Drivers;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Service;

/** Keeps each device that follows a template supplied with a copy of its points. */
@Service
@ConditionalOnRole(Role.API)
class DeviceTemplates {

    private final TemplateStore templates;
    private final DeviceStore devices;

    private final Drivers drivers;
    private final ListKeeper keeper;

    DeviceTemplates(TemplateStore templates, DeviceStore devices, Drivers drivers, ListKeeper keeper) {
        this.templates = templates;
        this.devices = devices;

        this.drivers = drivers;
        this.keeper = keeper;
    }

    DeviceTemplate put(Caller caller, String name, String protocol, boolean dryRun) {
        Names.check("name", name);
        var unused = drivers.of(protocol);
        return keeper.change(caller, dryRun, () -> {
            templates
                    .find(caller.tenant(), name)
                    .filter(old ->
                            !drivers.shareColumns(old.protocol(), protocol) && old.pointCount() + old.deviceCount() > 0)
                    .ifPresent(old -> {
                        throw Problem.conflict("This template has %s points or devices. Make another for %s."
                                .formatted(old.protocol(), protocol));
                    });
            templates.save(caller.tenant(), name, protocol);
            return templates.require(caller.tenant(), name);
        });
    }

    void delete(Caller caller, String name) {
        keeper.change(caller, false, () -> {
            DeviceTemplate template = templates.require(caller.tenant(), name);
            if (template.deviceCount() > 0) {
                throw Problem.conflict("Devices still follow this template (" + template.deviceCount()
                        + "). Delete them, or save them without it.");
            }
            templates.delete(caller.tenant(), name);
            return template;
        });
    }

    ImportResult replace(Caller caller, String name, PointList list, boolean dryRun) {
        return keeper.change(caller, dryRun, () -> {
            List<PointDefinition> next = list.parseAll(
                    drivers.of(templates.require(caller.tenant(), name).protocol()));
            List<PointDefinition> before = templates.points(caller.tenant(), name);
            ListKeeper.checkScope(caller, before, next);
            if (!before.equals(next)) {
                spread(caller.tenant(), name, next);
            }
            return ImportResult.of(list, next, ListKeeper.removed(before, next), dryRun);
        });
    }

    Map<String, Object> edit(Caller caller, String name, String pointName, Map<String, @Nullable Object> changes) {
        Tenant owner = caller.tenant();
        return keeper.change(caller, false, () -> {
            List<PointDefinition> before = templates.points(owner, name);
            List<String> names = before.stream().map(PointDefinition::name).toList();
            int place = names.indexOf(pointName);
            if (place < 0) {
                throw Problem.notFound("point", pointName);
            }
            PointDefinition edited = PointColumns.edited(
                    before.get(place),
                    changes,
                    drivers.of(templates.require(owner, name).protocol()));
            if (!edited.name().equals(pointName) && names.contains(edited.name())) {
                throw Problem.conflict("The template has another point called " + Problem.quote(edited.name()) + ".");
            }
            var next = new ArrayList<>(before);
            next.set(place, edited);
            ListKeeper.checkScope(caller, before, next);
            keeper.rename(owner, devices.following(owner, name), pointName, edited.name());
            spread(owner, name, next);
            return edited.columns();
        });
    }

    @EventListener
    void supply(DeviceSaved saved) {
        Device device = saved.device();
        device.definition().template().ifPresent(name -> {
            DeviceTemplate template = templates
                    .find(device.tenant(), name)
                    .orElseThrow(() ->
                            Problem.invalid("template", "there is no device template " + Problem.quote(name) + "."));
            if (!drivers.shareColumns(template.protocol(), device.definition().protocol())) {
                throw Problem.invalid("template", Problem.quote(name) + " is for " + template.protocol() + " devices.");
            }
            store(device, templates.points(device.tenant(), name));
        });
    }

    private void spread(Tenant owner, String name, List<PointDefinition> list) {
        keeper.checkInputs(owner, templates.require(owner, name).protocol(), list);
        templates.savePoints(owner, name, list);
        devices.following(owner, name).forEach(device -> store(device, list));
    }

    private void store(Device device, List<PointDefinition> list) {
        keeper.store(
                device,
                list.stream()
                        .map(point -> TemplateParameters.fill(point, device, drivers.of(device)))
                        .toList());
    }
}
