package dev.sluice.iot.device.inventory;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.Scope;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.Tenants;
import dev.sluice.core.database.RepeatedAfterDeadlock;
import dev.sluice.core.problem.Names;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.secret.SecretBox;
import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.DeviceDefinition;
import dev.sluice.iot.device.DeviceStore;
import dev.sluice.iot.device.DeviceTags;
import dev.sluice.iot.device.PointStore;
import dev.sluice.iot.device.catalog.Catalogs;
import dev.sluice.iot.device.catalog.DeviceRenamed;
import dev.sluice.iot.device.catalog.Footprint;
import dev.sluice.iot.device.catalog.SettingsBudget;
import dev.sluice.iot.driver.Driver;
import dev.sluice.iot.driver.Drivers;
import dev.sluice.iot.driver.Fields;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.interceptor.TransactionAspectSupport;

/** Decides who may register, change and delete which device. */
@Service
@ConditionalOnRole(Role.API)
public class Inventory {

    public record Saved(Device device, boolean created, boolean changed) {}

    private static final String NAMING_AN_ADDRESS = "Changing a device that Sluice connects to";

    private final DeviceStore devices;
    private final PointStore points;
    private final DeviceViews views;
    private final DeviceForm form;
    private final Drivers drivers;
    private final Tenants tenants;
    private final SettingsBudget budget;
    private final SecretBox secrets;
    private final Catalogs catalogs;
    private final ApplicationEventPublisher events;

    Inventory(
            DeviceStore devices,
            PointStore points,
            DeviceViews views,
            DeviceForm form,
            Drivers drivers,
            Tenants tenants,
            SettingsBudget budget,
            ApplicationEventPublisher events,
            SecretBox secrets,
            Catalogs catalogs) {
        this.catalogs = catalogs;
        this.secrets = secrets;
        this.events = events;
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
        var settings = new LinkedHashMap<>(body);
        settings.keySet().removeAll(DeviceView.REPORTED);
        Object sharedWith = settings.remove("sharedWith");
        devices.lockDevicesOf(caller.tenant().id());
        GivenTags.spread(settings, devices.find(caller.tenant(), name));
        Saved saved = save(caller, name, settings);
        if (saved.created()) {
            devices.checkCount(caller.tenant());
        }
        if (body.containsKey("sharedWith")) {
            share(caller, saved.device(), requireNonNullElse(sharedWith, List.of()));
        }
        return views.of(caller, saved.device());
    }

    /** Its points keep their ids, and so their history. */
    @RepeatedAfterDeadlock
    @Transactional
    public DeviceView rename(Caller caller, String from, @Nullable String name) {
        String to = Names.check("name", name);
        devices.lockDevicesOf(caller.tenant().id());
        Device device = devices.require(caller.tenant(), from);
        if (!to.equals(from)) {
            // Writes go by name, so an exchange of two names would send them to other equipment.
            if (points.of(device.id()).stream()
                    .anyMatch(point -> point.definition().writable())) {
                caller.require(Scope.CONTROL);
            }
            if (devices.find(caller.tenant(), to).isPresent()) {
                throw Problem.conflict("Another device is called " + Problem.quote(to) + ".");
            }
            refuseIfWriting(device);
            devices.rename(device, to);
            events.publishEvent(
                    new DeviceRenamed(requireNonNull(catalogs.fresh().device(device.id())), to));
        }
        return views.of(caller, device);
    }

    private void refuseIfWriting(Device device) {
        if (devices.hasWritesUnderWay(device.id())) {
            throw Problem.conflict(
                    "Writes to " + Problem.quote(device.name()) + " are under way. Wait for them to end or expire.");
        }
    }

    /** What saving would give. */
    public record Trial(DeviceView shown, boolean changesSecrets) {}

    /** Saves the device, and undoes that. */
    @Transactional
    public Trial tryOut(Caller caller, String name, Map<String, @Nullable Object> body) {
        TransactionAspectSupport.currentTransactionStatus().setRollbackOnly();
        Map<String, String> before = secretsOf(caller.tenant(), name);
        return new Trial(put(caller, name, body), !before.equals(secretsOf(caller.tenant(), name)));
    }

    private Map<String, String> secretsOf(Tenant owner, String name) {
        return devices.find(owner, name).stream()
                .flatMap(device -> device.definition().settings().entrySet().stream())
                .filter(setting -> DeviceDefinition.SECRETS.containsKey(setting.getKey()))
                .collect(Collectors.toMap(
                        Map.Entry::getKey,
                        setting -> secrets.open(setting.getValue().toString())));
    }

    /** Call it in a transaction, and {@link DeviceStore#checkCount} afterwards. */
    public Saved save(Caller caller, String name, Map<String, ? extends @Nullable Object> settings) {
        Tenant owner = caller.tenant();
        Names.check("name", name);
        var plain = new HashMap<String, @Nullable Object>(settings);
        plain.keySet().removeIf(setting -> DeviceTags.ofSetting(setting).isPresent());
        devices.lockDevicesOf(owner.id());
        Optional<Device> before = devices.find(owner, name);
        before.map(Device::definition)
                .filter(old -> old.protocol().equals(plain.get("protocol")))
                .ifPresent(old -> addKept(old, plain));
        Fields fields = Fields.of(plain);
        boolean onlyLabels = GivenTags.changesOnlyLabels(before, settings);
        if (drivers.find(fields.text("protocol", "")).isPresent() && !onlyLabels) {
            caller.requireAdmin(NAMING_AN_ADDRESS);
        }
        DeviceDefinition definition = HiddenSecrets.restore(
                before.map(Device::definition), GivenTags.addTo(form.read(fields), settings), plain);
        if (!onlyLabels) {
            before.ifPresent(old -> checkChange(caller, old, definition));
        }
        if (before.isPresent() && before.get().definition().equals(definition)) {
            return new Saved(before.get(), false, false);
        }
        Device device = devices.save(owner, name, definition);
        if (before.isEmpty()) {
            budget.open(owner.id()).add(Footprint.ofDevice());
        }
        events.publishEvent(new DeviceSaved(caller, device));
        return new Saved(device, before.isEmpty(), true);
    }

    private void addKept(DeviceDefinition old, Map<String, @Nullable Object> settings) {
        Set<String> kept =
                drivers.find(old.protocol()).map(Driver::keptSettings).orElse(Set.of());
        if (kept.stream().noneMatch(settings::containsKey)) {
            DeviceForm.shown(old).forEach((name, value) -> {
                if (kept.contains(name)) {
                    settings.put(name, value);
                }
            });
        }
    }

    @RepeatedAfterDeadlock
    @Transactional
    public void delete(Caller caller, String name) {
        devices.lockDevicesOf(caller.tenant().id());
        Device device = devices.require(caller.tenant(), name);
        if (device.definition().polled()) {
            caller.requireAdmin(NAMING_AN_ADDRESS);
        }
        refuseIfWriting(device);
        devices.delete(device.id());
    }

    private void checkChange(Caller caller, Device old, DeviceDefinition next) {
        if (old.definition().polled()) {
            caller.requireAdmin(NAMING_AN_ADDRESS);
        }
        if (!drivers.shareColumns(old.definition().protocol(), next.protocol())
                && !points.of(old.id()).isEmpty()) {
            throw Problem.conflict(
                    "The points of this %s device mean nothing under %s. Empty its point list first; history is kept."
                            .formatted(old.definition().protocol(), next.protocol()));
        }
    }

    private void share(Caller caller, Device device, Object sharedWith) {
        if (!(sharedWith instanceof List<?> names) || !names.stream().allMatch(String.class::isInstance)) {
            throw Problem.invalid("sharedWith", "must be a list of tenant names.");
        }
        if (names.equals(views.of(caller, device).settings().get("sharedWith"))) {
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
