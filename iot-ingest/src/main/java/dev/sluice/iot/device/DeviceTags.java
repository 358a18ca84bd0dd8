package dev.sluice.iot.device;

import dev.sluice.core.access.Labels;
import dev.sluice.iot.driver.Fields;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A device's labels and parameters. They are kept among its settings, under the names that a table's columns have. */
public enum DeviceTags {
    LABELS("labels", "label:"),
    PARAMETERS("parameters", "parameter:");

    /** In a body or a reply. */
    public final String field;

    private final String prefix;

    DeviceTags(String field, String prefix) {
        this.field = field;
        this.prefix = prefix;
    }

    public static Optional<DeviceTags> ofSetting(String setting) {
        return Stream.of(values())
                .filter(kind -> setting.startsWith(kind.prefix))
                .findFirst();
    }

    public String settingOf(String name) {
        return prefix + name;
    }

    public Map<String, String> in(Map<String, ?> settings) {
        var tags = new TreeMap<String, String>();
        settings.forEach((setting, value) -> {
            if (setting.startsWith(prefix)) {
                tags.put(setting.substring(prefix.length()), String.valueOf(value));
            }
        });
        return tags;
    }

    public Map<String, String> asSettings(Map<String, ?> tags) {
        var settings = new TreeMap<String, String>();
        tags.forEach((name, value) -> settings.put(settingOf(name), String.valueOf(value)));
        return settings;
    }

    /** Returns them as they are stored. */
    public Map<String, String> check(Map<String, ? extends @Nullable Object> tags) {
        Map<String, String> checked = Labels.check(field, tags);
        if (this == PARAMETERS) {
            Fields numbers = Fields.of(asSettings(checked));
            checked.replaceAll((name, text) -> Optional.ofNullable(numbers.decimal(settingOf(name)))
                    .map(number -> number.stripTrailingZeros().toPlainString())
                    .orElse(text));
            numbers.throwIfInvalid();
        }
        return asSettings(checked);
    }
}
