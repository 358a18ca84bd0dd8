package dev.sluice.iot.driver.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.iot.device.Point;
import dev.sluice.iot.device.PointDefinition;
import dev.sluice.iot.device.States;
import dev.sluice.iot.driver.Command;
import dev.sluice.iot.driver.DeviceException;
import dev.sluice.iot.driver.Fields;
import dev.sluice.iot.driver.Readings;
import dev.sluice.iot.driver.Scaling;
import dev.sluice.iot.pipeline.push.PushClock;
import dev.sluice.iot.value.CentreClock;
import dev.sluice.iot.value.Reading;
import dev.sluice.iot.value.ValueSettings;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Turns messages into one point's readings. */
final class PointReader {

    private static final int LONGEST_TEXT = 1024;

    private static final Pattern NUMBER = Pattern.compile("[+-]?\\d{1,309}(\\.\\d{1,100})?([eE][+-]?\\d{1,3})?");

    /** A serial number keeps its zeros, unless the point is known to hold numbers. */
    private static final Pattern LEADING_ZERO = Pattern.compile("[+-]?0\\d");

    private static final Map<String, Boolean> SWITCH_WORDS =
            Map.of("true", true, "false", false, "on", true, "off", false, "1", true, "0", false);

    private static final Pattern WHOLE = Pattern.compile("[+-]?\\d{1,20}");
    private static final Pattern NO_VALUE = Pattern.compile("(?i)|[+-]?(nan|inf|infinity)|null");

    /** {@code stated} is whether its time is the message's own. */
    record Timed(Reading reading, boolean stated) {}

    final Point point;
    private final Source source;
    private final Scaling scaling;
    private final boolean numeric;
    private final ValueSettings limits;
    private final PushClock clock;
    private final CentreClock centre;

    PointReader(Point point, ValueSettings limits, PushClock clock, CentreClock centre) {
        this.centre = centre;
        PointDefinition definition = point.definition();
        this.point = point;
        this.source = Source.read(Fields.of(definition.settings()));
        this.scaling = Scaling.of(definition);
        this.numeric = source.type() == ValueType.NUMBER
                || Stream.of("unit", "scale", "offset", "noData", "validMin", "validMax", "counter", "wrapsAt")
                        .anyMatch(definition.columns()::containsKey);
        this.limits = limits;
        this.clock = clock;
    }

    CommandTopic commandTopic() throws DeviceException {
        return Optional.ofNullable(source.command())
                .orElseThrow(() -> DeviceException.unsupported("the point has no commandTopic"));
    }

    Object expectedAfter(Command command) throws DeviceException {
        return CommandTopic.expected(
                command, source.type(), numeric || point.definition().traits().states() != null);
    }

    String topic() {
        return source.topic();
    }

    /** Null for a message that isn't about this point, and for a retained one whose own time can't be used. */
    @Nullable
    Timed read(BrokerMessage message, Payload payload) {
        if (source.pointer() != null && !source.badIfMissing() && payload.lacks(source.pointer())) {
            return null;
        }
        OptionalLong stated;
        try {
            stated = statedTime(payload, message.arrivedAt());
        } catch (Payload.Unreadable e) {
            return message.retained()
                    ? null
                    : new Timed(bad(message.arrivedAt(), String.valueOf(e.getMessage())), false);
        }

        long at = stated.orElseGet(() -> clock.stamp(point.id(), message.arrivedAt()));
        return new Timed(readingOf(payload, at), stated.isPresent());
    }

    private Reading readingOf(Payload payload, long at) {
        try {
            return scaling.reading(
                    point,
                    source.pointer() == null ? plain(payload.text()) : valueOf(payload.at(source.pointer())),
                    at);
        } catch (Payload.Unreadable e) {
            return Readings.bad(point, at, String.valueOf(e.getMessage()));
        }
    }

    Reading bad(long now, String reason) {
        return Readings.bad(point, clock.stamp(point.id(), now), reason);
    }

    private OptionalLong statedTime(Payload payload, long arrivedAt) throws Payload.Unreadable {
        if (source.timePointer() == null) {
            return OptionalLong.empty();
        }
        long at = source.timeFormat()
                .parse(payload.at(source.timePointer()).asString(), source.timeZone(), arrivedAt)
                .orElseThrow(() -> new Payload.Unreadable("the time is not in the format " + source.timeFormat()
                        + (source.timeFormat() == TimeFormat.ISO ? ", with an offset or the point's timeZone" : "")));
        long now = centre.timeOf(arrivedAt).orElse(at);
        if (at > limits.latestAt(now) || at < limits.earliestAt(now)) {
            throw new Payload.Unreadable(
                    "the time is in the future, or older than history; check the device's clock and the timeFormat");
        }
        return OptionalLong.of(at);
    }

    private Object plain(String text) throws Payload.Unreadable {
        if (source.type() != ValueType.TEXT && (text.startsWith("{") || text.startsWith("["))) {
            throw new Payload.Unreadable("the payload looks like JSON; give the point a pointer");
        }
        return valueOf(text);
    }

    private Object valueOf(JsonNode node) throws Payload.Unreadable {
        return node.isFloatingPointNumber() && source.type() != ValueType.TEXT && source.type() != ValueType.BOOLEAN
                ? node.doubleValue()
                : valueOf(node.asString());
    }

    private Object valueOf(String text) throws Payload.Unreadable {
        if (source.type() == ValueType.TEXT) {
            return textOf(text);
        }
        String states = point.definition().traits().states();
        if (NUMBER.matcher(text).matches()
                && source.type() != ValueType.BOOLEAN
                && (numeric || states != null || !LEADING_ZERO.matcher(text).lookingAt())) {
            return numberOf(text);
        }
        List<Long> named = states == null ? List.of() : States.numbersOf(states, text);
        if (source.type() == ValueType.BOOLEAN) {
            return Optional.ofNullable(SWITCH_WORDS.get(
                            named.size() == 1 ? named.get(0).toString() : text.toLowerCase(Locale.ROOT)))
                    .orElseThrow(() -> new Payload.Unreadable("the value is not true, false, on, off, 1 or 0"));
        }
        if (named.size() == 1) {
            return named.get(0);
        }
        if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) {
            return Boolean.parseBoolean(text);
        }
        if (states != null) {
            throw new Payload.Unreadable("the value is neither a number nor one of the point's states");
        }
        if (numeric || NO_VALUE.matcher(text).matches()) {
            throw new Payload.Unreadable("the value is not a number");
        }
        return textOf(text);
    }

    private static String textOf(String text) throws Payload.Unreadable {
        if (text.length() > LONGEST_TEXT || !UTF_8.newEncoder().canEncode(text)) {
            throw new Payload.Unreadable("the value is not a text of up to " + LONGEST_TEXT + " characters");
        }
        return Readings.tidy(text);
    }

    private static Number numberOf(String text) {
        BigInteger whole = WHOLE.matcher(text).matches() ? new BigInteger(text) : null;
        boolean fits = whole != null && whole.bitLength() < (whole.signum() < 0 ? 64 : 65);
        return whole != null && fits ? Scaling.narrow(whole) : Double.valueOf(text);
    }
}
