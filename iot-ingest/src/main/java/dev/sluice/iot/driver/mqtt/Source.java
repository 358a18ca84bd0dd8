package dev.sluice.iot.driver.mqtt;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.iot.driver.Fields;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonPointer;

/**
 * Where a point's value is published.
 *
 * @param pointer null where the payload is the value
 * @param timePointer null to take the time of arrival
 * @param timeZone for times that have no offset
 * @param badIfMissing whether a message without the pointer's field is a bad reading, and not none
 */
record Source(
        String topic,
        @Nullable JsonPointer pointer,
        @Nullable JsonPointer timePointer,
        TimeFormat timeFormat,
        @Nullable ZoneId timeZone,
        @Nullable ValueType type,
        boolean badIfMissing,
        @Nullable CommandTopic command) {

    static final List<String> COLUMNS = List.of(
            "topic",
            "pointer",
            "timePointer",
            "timeFormat",
            "timeZone",
            "type",
            "whenMissing",
            "commandTopic",
            "commandPayload");

    static Source read(Fields row) {
        row.require("topic", "Add a topic column, or name yours with map=topic:YourColumn.");
        if (row.has("timeFormat") || row.has("timeZone")) {
            row.require("timePointer", "A timeFormat or a timeZone needs one.");
        }
        if (row.has("timePointer")) {
            row.require("pointer", "A payload that holds a time is JSON, so say where its value is.");
        }

        return new Source(
                requireNonNullElse(row.matching("topic", BrokerSettings.TOPIC, "one topic, without + or #"), ""),
                pointer(row, "pointer"),
                pointer(row, "timePointer"),
                requireNonNullElse(row.choice("timeFormat", List.of(TimeFormat.values())), TimeFormat.ISO),
                row.read("timeZone", Source::zoneOf, "a time zone such as Europe/Berlin"),
                row.choice("type", List.of(ValueType.values())),
                "bad".equals(row.choice("whenMissing", List.of("ignore", "bad"))),
                CommandTopic.read(row));
    }

    private static @Nullable ZoneId zoneOf(String name) {
        try {
            return ZoneId.of(name);
        } catch (DateTimeException e) {
            return null;
        }
    }

    Map<String, Object> columns() {
        var columns = new HashMap<String, Object>(Map.of("topic", topic));
        if (pointer != null) {
            columns.put("pointer", pointer.toString());
        }
        if (timePointer != null) {
            columns.put("timePointer", timePointer.toString());
            columns.put("timeFormat", timeFormat.toString());
        }
        Optional.ofNullable(timeZone).ifPresent(zone -> columns.put("timeZone", zone.getId()));
        Optional.ofNullable(type).ifPresent(stated -> columns.put("type", stated.toString()));
        if (command != null) {
            columns.put("commandTopic", command.topic());
            columns.put("commandPayload", command.payload());
        }
        if (badIfMissing) {
            columns.put("whenMissing", "bad");
        }
        return columns;
    }

    private static @Nullable JsonPointer pointer(Fields row, String column) {
        String text = row.matching(column, "/[^\\p{Cc}\\p{Cs}]{0,500}", "a JSON pointer, such as /sensor/temperature");
        return text == null ? null : JsonPointer.compile(text);
    }
}
