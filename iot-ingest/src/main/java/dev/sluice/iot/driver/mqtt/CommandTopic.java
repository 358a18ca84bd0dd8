package dev.sluice.iot.driver.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sluice.core.problem.Problem;
import dev.sluice.iot.device.PointDefinition;
import dev.sluice.iot.device.States;
import dev.sluice.iot.driver.Command;
import dev.sluice.iot.driver.DeviceException;
import dev.sluice.iot.driver.Fields;
import dev.sluice.iot.driver.Scaling;
import dev.sluice.iot.expression.Operands;
import dev.sluice.iot.value.Quality;
import dev.sluice.iot.value.Reading;
import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.text.StringEscapeUtils;
import org.jspecify.annotations.Nullable;

/** Where a point's commands are published, and how they are worded. */
record CommandTopic(String topic, String payload) {

    private static final String VALUE = "{{value}}";
    private static final String STATE = "{{state}}";
    private static final Pattern PLACE = Pattern.compile("\\{\\{(?:value|state)}}");

    /** Null for a point that has none. Having one makes it writable, unless its row says otherwise. */
    static @Nullable CommandTopic read(Fields row) {
        String topic = row.matching("commandTopic", BrokerSettings.TOPIC, "one topic, without + or #");
        if (!row.has("commandTopic")) {
            if (row.has("commandPayload") || row.flag("writable", false)) {
                row.require("commandTopic", "A point is written through one.");
            }
            return null;
        }
        if (row.text("topic", "").equals(topic)) {
            row.reject(
                    "commandTopic",
                    "must differ from topic, or the command itself would pass for the device's answer.");
        }
        String payload = row.text("commandPayload", VALUE);
        if (payload.length() > 2000
                || !PLACE.matcher(payload).find()
                || PLACE.matcher(payload).replaceAll("").contains("{{")) {
            row.reject(
                    "commandPayload",
                    "must be up to 2000 characters with " + VALUE + " or " + STATE + ", and no other placeholder.");
        }
        row.set("writable", row.text("writable", "true"));
        return topic == null ? null : new CommandTopic(topic, payload);
    }

    /** What the point reads once the command has been carried out: a BigDecimal, a Boolean or a String. */
    static Object expected(Command command, @Nullable ValueType type, boolean numeric) throws DeviceException {
        if (type == ValueType.BOOLEAN) {
            return command.flag();
        }
        if (type == ValueType.TEXT) {
            return command.text();
        }
        if (command.value() == null) {
            throw DeviceException.invalid("the point has no priority to give up");
        }
        return numeric && !(command.value() instanceof Boolean) ? command.number() : command.value();
    }

    /** Within JSON, a text stays one string. */
    byte[] payloadFor(PointDefinition point, Object value) throws DeviceException {
        String state = States.nameOf(point.traits().states(), value);
        if (payload.contains(STATE) && state == null) {
            throw DeviceException.invalid(Problem.quote(value) + " is not one of the point's states");
        }
        boolean isJson = payload.startsWith("[") || (payload.startsWith("{") && !payload.startsWith("{{"));
        return PLACE.matcher(payload)
                .replaceAll(place -> {
                    Object shown = place.group().equals(STATE) ? requireNonNull(state) : value;
                    String text = shown instanceof BigDecimal number
                            ? Scaling.of(point)
                                    .raw(number)
                                    .round(Operands.DIGITS)
                                    .stripTrailingZeros()
                                    .toPlainString()
                            : shown.toString();
                    if (isJson && shown instanceof String) {
                        String escaped = StringEscapeUtils.escapeJson(text);
                        text = isWithinString(place.start()) ? escaped : '"' + escaped + '"';
                    }
                    return Matcher.quoteReplacement(text);
                })
                .getBytes(UTF_8);
    }

    static boolean isShownBy(Object expected, Reading reading) {
        Object value = reading.value();
        if (value == null || reading.quality() != Quality.GOOD) {
            return false;
        }
        if (value instanceof String || expected instanceof String) {
            return value.toString().equals(expected.toString());
        }
        return Operands.number(Operands.of(value)).compareTo(Operands.number(expected)) == 0;
    }

    private boolean isWithinString(int place) {
        return payload.substring(0, place)
                                .replaceAll("\\\\.", "")
                                .chars()
                                .filter(c -> c == '"')
                                .count()
                        % 2
                == 1;
    }
}
