package dev.sluice.iot.device.inventory;

import dev.sluice.core.access.Labels;
import dev.sluice.core.problem.Problem;
import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.DeviceDefinition;
import dev.sluice.iot.device.DeviceTags;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The labels and parameters among the settings that a request gives for a device. */
final class GivenTags {
    private GivenTags() {}

    /** A body without {@code labels} or {@code parameters} keeps them, since access and readings rest on them. */
    static void spread(Map<String, @Nullable Object> body, Optional<Device> before) {
        for (DeviceTags kind : DeviceTags.values()) {
            Object given = body.containsKey(kind.field)
                    ? body.remove(kind.field)
                    : before.map(old -> kind.in(old.definition().settings())).orElse(Map.of());
            if (given instanceof Map<?, ?> tags) {
                tags.forEach((name, value) -> body.put(
                        kind.settingOf(String.valueOf(name)), Labels.checkValue(kind.field + "." + name, value)));
            } else if (given != null) {
                throw Problem.invalid(kind.field, "must be names with their values.");
            }
        }
    }

    static DeviceDefinition addTo(DeviceDefinition plain, Map<String, ? extends @Nullable Object> settings) {
        DeviceDefinition device = plain;
        for (DeviceTags kind : DeviceTags.values()) {
            for (Map.Entry<String, String> tag : kind.check(kind.in(settings)).entrySet()) {
                device = device.withSetting(tag.getKey(), tag.getValue());
            }
        }
        return device;
    }

    /** That names no address, so it needs no admin. */
    static boolean changesOnlyLabels(Optional<Device> before, Map<String, ? extends @Nullable Object> settings) {
        return before.map(old -> {
                    Map<String, Object> stored = DeviceForm.shown(old.definition());
                    stored.put("protocol", old.definition().protocol());
                    stored.put("enabled", old.definition().enabled());
                    return Stream.concat(stored.keySet().stream(), settings.keySet().stream())
                            .allMatch(name -> DeviceTags.ofSetting(name).equals(Optional.of(DeviceTags.LABELS))
                                    || Objects.equals(
                                            Objects.toString(stored.get(name), null),
                                            Objects.toString(settings.get(name), null)));
                })
                .orElse(false);
    }
}
