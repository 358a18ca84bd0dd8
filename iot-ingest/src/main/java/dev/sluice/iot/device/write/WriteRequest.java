package dev.sluice.iot.device.write;

import dev.sluice.core.problem.InputError;
import dev.sluice.core.wire.Times;
import dev.sluice.iot.driver.Fields;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.NullNode;

/**
 * One item of a group of writes.
 *
 * @param value a number, boolean or string, or a JSON null to release the priority
 * @param priority null for the point's own
 */
public record WriteRequest(
        String device,
        String point,
        JsonNode value,
        @Nullable Integer priority,
        @Nullable Instant expiresAt) {

    static final int LOWEST_PRIORITY = 16;
    private static final int MAX_TEXT = 1000;

    /** Reads an item, whose fields may all be strings as in a CSV row. Empty if it adds to {@code faults}. */
    public static Optional<WriteRequest> read(JsonNode item, List<InputError> faults) {
        if (!item.isObject()) {
            faults.add(new InputError(null, null, "a write is an object with device, point and value."));
            return Optional.empty();
        }
        var given = new LinkedHashMap<String, @Nullable Object>();
        item.forEachEntry((name, node) ->
                given.put(name, node.isContainer() ? List.of() : node.isNull() ? null : node.asString()));
        Fields fields = Fields.of(given);
        fields.require("device", "Name the device to write to.");
        fields.require("point", "Name the point to write to.");
        String device = fields.matching("device", "\\P{Cc}{1,300}", "the name of a device");
        String point = fields.matching("point", "\\P{Cc}{1,300}", "the name of a point");
        Integer priority = fields.integer("priority", 1, LOWEST_PRIORITY);
        Instant expiresAt = expiry(fields);
        boolean release = fields.flag("release", false);
        checkValue(fields, item.path("value"), release);
        fields.rejectUnread(
                "is not a field of a write. It has device, point, value or release, priority and expiresAt.");
        faults.addAll(fields.faults());
        return device == null || point == null || !fields.faults().isEmpty()
                ? Optional.empty()
                : Optional.of(new WriteRequest(
                        device, point, release ? NullNode.getInstance() : item.path("value"), priority, expiresAt));
    }

    private static void checkValue(Fields fields, JsonNode value, boolean release) {
        String text = fields.text("value");
        if (release && text != null) {
            fields.reject("value", "cannot come with release. Give one or the other.");
        } else if (!release && text == null) {
            fields.reject("value", "is blank. Give a value, or release: true to give up a BACnet priority.");
        } else if (text != null
                && (text.length() > MAX_TEXT
                        || (value.isNumber() && !text.matches("[-\\d.]{1,80}(E[+-]?\\d{1,3})?")))) {
            fields.reject("value", "is too long or too large for any point.");
        }
    }

    private static @Nullable Instant expiry(Fields fields) {
        String text = fields.text("expiresAt");
        try {
            return text == null ? null : Times.parse(text);
        } catch (IllegalArgumentException e) {
            fields.reject("expiresAt", String.valueOf(e.getMessage()));
            return null;
        }
    }
}
