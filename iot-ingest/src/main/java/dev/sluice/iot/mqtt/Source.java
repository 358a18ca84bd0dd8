package dev.sluice.iot.mqtt;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.iot.driver.Fields;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonPointer;

/**
 * Where a point's value is published.
 *
 * @param pointer null where the payload is the value
 * @param timePointer null to take the time of arrival
 */
record Source(
        String topic,
        @Nullable JsonPointer pointer,
        @Nullable JsonPointer timePointer,
        TimeFormat timeFormat) {

    static final List<String> COLUMNS = List.of("topic", "pointer", "timePointer", "timeFormat");

    static Source read(Fields row) {
        row.require("topic", "Add a topic column, or name yours with map=topic:YourColumn.");
        if (row.has("timeFormat")) {
            row.require("timePointer", "A timeFormat needs one.");
        }
        if (row.has("timePointer")) {
            row.require("pointer", "A payload that holds a time is JSON, so say where its value is.");
        }
        if (row.flag("writable", false)) {
            row.reject("writable", "cannot be true: Sluice doesn't publish to MQTT.");
        }
        return new Source(
                requireNonNullElse(row.matching("topic", BrokerSettings.TOPIC, "one topic, without + or #"), ""),
                pointer(row, "pointer"),
                pointer(row, "timePointer"),
                requireNonNullElse(row.choice("timeFormat", List.of(TimeFormat.values())), TimeFormat.ISO));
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
        return columns;
    }

    private static @Nullable JsonPointer pointer(Fields row, String column) {
        String text = row.matching(column, "/[^\\p{Cc}\\p{Cs}]{0,500}", "a JSON pointer, such as /sensor/temperature");
        return text == null ? null : JsonPointer.compile(text);
    }
}
