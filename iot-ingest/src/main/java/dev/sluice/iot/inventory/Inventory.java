package dev.sluice.iot.inventory;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.Tenants;
import dev.sluice.core.problem.Names;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.catalog.Footprint;
import dev.sluice.iot.catalog.SettingsBudget;
import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.DeviceDefinition;
import dev.sluice.iot.device.DeviceStore;
import dev.sluice.iot.device.PointStore;
import dev.sluice.iot.driver.Drivers;
import dev.sluice.iot.driver.Fields;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Decides who may register, change and delete which device. */
@Service
@ConditionalOnRole(Role.API)
class Inventory {

    private static final String NAMING_AN_ADDRESS = "Changing a device that Sluice connects to";

    private final DeviceStore devices;
    private final PointStore points;
    private final DeviceViews views;
    private final DeviceForm form;
    private final Drivers drivers;
    private final Tenants tenants;
    private final SettingsBudget budget;

    Inventory(
            DeviceStore devices,
            PointStore points,
            DeviceViews views,
            DeviceForm form,
            Drivers drivers,
            Tenants tenants,
            SettingsBudget budget) {
        this.budget = budget;
        this.devices = devices;
        this.points = points;
        this.views = views;
        this.form = form;
        this.drivers = drivers;
        this.tenants = tenants;
    }

    @Transactional
    public DeviceView put(Caller caller, String name, Map<String, @Nullable Object> body) {
        Tenant owner = caller.tenant();
        Names.check("name", name);
        var settings = new LinkedHashMap<>(body);
        settings.keySet().removeAll(DeviceView.REPORTED);
        Object sharedWith = settings.remove("sharedWith");
        Fields fields = Fields.of(settings);
        if (drivers.find(fields.text("protocol", "")).isPresent()) {
            caller.requireAdmin(NAMING_AN_ADDRESS);
        }
        DeviceDefinition definition = form.read(fields);
        devices.lockDevicesOf(owner.id());
        Optional<Device> before = devices.find(owner, name);
        before.ifPresent(old -> checkChange(caller, old, definition));
        Device device = before.filter(old -> old.definition().equals(definition))
                .orElseGet(() -> devices.save(owner, name, definition));
        if (before.isEmpty()) {
            devices.checkCount(owner);
            budget.open(owner.id()).add(Footprint.ofDevice());
        }
        if (body.containsKey("sharedWith")) {
            share(caller, device, requireNonNullElse(sharedWith, List.of()));
        }
        return views.of(owner, device);
    }

    @Transactional
    public void delete(Caller caller, String name) {
        devices.lockDevicesOf(caller.tenant().id());
        Device device = devices.require(caller.tenant(), name);
        if (device.definition().polled()) {
            caller.requireAdmin(NAMING_AN_ADDRESS);
        }
        if (devices.hasWritesUnderWay(device.id())) {
            throw Problem.conflict(
                    "Writes to " + Problem.quote(name) + " are under way. Wait for them to end or expire.");
        }
        devices.delete(device.id());
    }

    private void checkChange(Caller caller, Device old, DeviceDefinition next) {
        if (old.definition().polled()) {
            caller.requireAdmin(NAMING_AN_ADDRESS);
        }
        boolean sameDriver = drivers.find(old.definition().protocol()).equals(drivers.find(next.protocol()))
                && old.definition().polled() == next.polled();
        if (!sameDriver && !points.of(old.id()).isEmpty()) {
            throw Problem.conflict(
                    "The points of this %s device mean nothing under %s. Empty its point list first; history is kept."
                            .formatted(old.definition().protocol(), next.protocol()));
        }
    }

    private void share(Caller caller, Device device, Object sharedWith) {
        if (!(sharedWith instanceof List<?> names) || !names.stream().allMatch(String.class::isInstance)) {
            throw Problem.invalid("sharedWith", "must be a list of tenant names.");
        }
        if (names.equals(views.of(device.tenant(), device).settings().get("sharedWith"))) {
            return;
        }
        caller.requireAdmin("Changing sharedWith");
        devices.share(
                device.id(),
                names.stream()
                        .map(name -> tenants.byName(name.toString())
                                .filter(reader -> !reader.equals(device.tenant()))
                                .orElseThrow(() -> Problem.invalid(
                                        "sharedWith", Problem.quote(name) + " is not the name of another tenant.")))
                        .toList());
    }
}
