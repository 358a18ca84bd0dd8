package dev.sluice.iot.device.pointlist;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.problem.Problem;
import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.DeviceDefinition;
import dev.sluice.iot.driver.Drivers;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the device that a file's device column means. Numbers repeat from one site to the next. */
final class SiteDevices {

    private final Map<String, Device> byName = new HashMap<>();
    private final Map<String, List<Device>> byNumber;
    private final @Nullable String statedSite;
    private final String site;

    SiteDevices(List<Device> owned, Drivers drivers, @Nullable String statedSite) {
        owned.forEach(device -> byName.put(device.name(), device));
        this.byNumber = owned.stream().collect(Collectors.groupingBy(drivers::identityOf));
        this.statedSite = statedSite;
        this.site = requireNonNullElse(statedSite, DeviceDefinition.DEFAULT_SITE);
    }

    /** Empty if the site has no such device yet. */
    Optional<Device> find(String label) {
        if (label.isEmpty()) {
            throw Problem.invalid(
                    "device", "is missing. Add a device column, or name yours with map=device:YourColumn.");
        }
        Device named = byName.get(label);
        List<Device> numbered = byNumber.getOrDefault(label, List.of());
        boolean isNumber = label.chars().allMatch(Character::isDigit);
        if (named != null && (isHere(named) || (statedSite == null && !isNumber))) {
            return Optional.of(named);
        }
        List<Device> here = numbered.stream().filter(this::isHere).toList();
        if (here.size() > 1) {
            throw Problem.invalid(
                    "device",
                    "%s is the number of both %s and %s. Use names in the device column."
                            .formatted(
                                    label,
                                    Problem.quote(here.get(0).name()),
                                    Problem.quote(here.get(1).name())));
        }
        Device elsewhere = named != null ? named : numbered.stream().findFirst().orElse(null);
        if (here.isEmpty() && elsewhere != null && (statedSite == null || !isNumber)) {
            throw Problem.invalid(
                    "device",
                    "%s is a device of the site %s. Pass the site that this file is for."
                            .formatted(
                                    Problem.quote(label),
                                    Problem.quote(elsewhere.definition().site())));
        }
        return here.stream().findFirst();
    }

    /** The label, unless another site has taken it. */
    String newName(String label) {
        String name = byName.containsKey(label) ? site + "-" + label : label;
        if (byName.containsKey(name)) {
            throw Problem.invalid(
                    "device",
                    "the name " + Problem.quote(name) + " is taken. Register this device under another first.");
        }
        return name;
    }

    private boolean isHere(Device device) {
        return !device.definition().polled() || device.definition().site().equals(site);
    }
}
