package dev.sluice.iot.device.pointlist;

import dev.sluice.iot.device.DeviceDefinition;
import dev.sluice.iot.device.DeviceTags;
import dev.sluice.iot.device.inventory.DeviceForm;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a row of a device table does to a device that exists. */
final class SettingChanges {

    /** Null stands for a setting that the device lacks. */
    record SettingChange(
            String setting, @Nullable Object from, @Nullable Object to) {}

    private static final Set<String> OF_EVERY_DEVICE = Set.of("enabled", DeviceDefinition.TEMPLATE);
    private static final Set<String> OF_POLLED_DEVICES = Set.of("site", "pollInterval", "timeout", "heartbeat");

    private SettingChanges() {}

    /** The settings that stay, since the table has no column for them. A blank cell can't mean "no password". */
    static Map<String, Object> kept(DeviceDefinition device, List<String> columns, @Nullable String protocol) {
        Map<String, Object> kept = all(device);
        kept.keySet().removeIf(name -> columns.contains(name) && !name.equals("password") && !name.equals("protocol"));
        if (protocol != null && !protocol.equals(device.protocol())) {
            boolean polled = DeviceDefinition.isPolled(protocol);
            kept.keySet()
                    .removeIf(name -> !OF_EVERY_DEVICE.contains(name)
                            && DeviceTags.ofSetting(name).isEmpty()
                            && !(polled && OF_POLLED_DEVICES.contains(name)));
        }
        return kept;
    }

    static List<SettingChange> between(DeviceDefinition before, DeviceDefinition after) {
        Map<String, Object> from = all(before);
        Map<String, Object> to = all(after);
        boolean newPassword = !Objects.equals(
                before.settings().get(DeviceDefinition.SEALED_PASSWORD),
                after.settings().get(DeviceDefinition.SEALED_PASSWORD));
        return Stream.concat(from.keySet().stream(), to.keySet().stream())
                .distinct()
                .filter(name -> name.equals("password")
                        ? newPassword
                        : !String.valueOf(from.get(name)).equals(String.valueOf(to.get(name))))
                .map(name -> new SettingChange(name, from.get(name), to.get(name)))
                .toList();
    }

    private static Map<String, Object> all(DeviceDefinition device) {
        Map<String, Object> settings = DeviceForm.shown(device);
        settings.put("protocol", device.protocol());
        settings.put("enabled", device.enabled());
        return settings;
    }
}
