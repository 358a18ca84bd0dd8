package dev.sluice.iot.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.iot.device.Point;
import dev.sluice.iot.device.PointDefinition;
import dev.sluice.iot.driver.Fields;
import dev.sluice.iot.driver.Readings;
import dev.sluice.iot.driver.Scaling;
import dev.sluice.iot.push.PushClock;
import dev.sluice.iot.value.CentreClock;
import dev.sluice.iot.value.Reading;
import dev.sluice.iot.value.ValueSettings;
import java.math.BigInteger;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Turns messages into one point's readings. */
final class PointReader {

    private static final int LONGEST_TEXT = 1024;

    /** As in JSON, so that a serial number keeps its leading zeros. */
    private static final Pattern NUMBER =
            Pattern.compile("[+-]?(0|[1-9]\\d{0,308})(\\.\\d{1,100})?([eE][+-]?\\d{1,3})?");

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
        this.numeric = Stream.of("unit", "scale", "offset", "noData", "validMin", "validMax")
                .anyMatch(definition.columns()::containsKey);
        this.limits = limits;
        this.clock = clock;
    }

    String topic() {
        return source.topic();
    }

    /** A retained message may be of any age, so it counts only if it says when it was measured. */
    @Nullable
    Timed read(BrokerMessage message, Payload payload) {
        OptionalLong stated;
        try {
            stated = statedTime(payload, message.arrivedAt());
        } catch (Payload.Unreadable e) {
            return message.retained()
                    ? null
                    : new Timed(bad(message.arrivedAt(), String.valueOf(e.getMessage())), false);
        }
        if (message.retained() && stated.isEmpty()) {
            return null;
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
                .parse(payload.at(source.timePointer()).asString())
                .orElseThrow(() -> new Payload.Unreadable("the time is not in the format " + source.timeFormat()
                        + (source.timeFormat() == TimeFormat.ISO ? ", with an offset" : "")));
        long now = centre.timeOf(arrivedAt).orElse(at);
        if (at > limits.latestAt(now) || at < limits.earliestAt(now)) {
            throw new Payload.Unreadable(
                    "the time is in the future, or older than history; check the device's clock and the timeFormat");
        }
        return OptionalLong.of(at);
    }

    private Object plain(String text) throws Payload.Unreadable {
        if (text.startsWith("{") || text.startsWith("[")) {
            throw new Payload.Unreadable("the payload looks like JSON; give the point a pointer");
        }
        return valueOf(text);
    }

    private Object valueOf(JsonNode node) throws Payload.Unreadable {
        return node.isFloatingPointNumber() ? node.doubleValue() : valueOf(node.asString());
    }

    private Object valueOf(String text) throws Payload.Unreadable {
        if (NUMBER.matcher(text).matches()) {
            return numberOf(text);
        }
        if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) {
            return Boolean.parseBoolean(text);
        }
        if (numeric || NO_VALUE.matcher(text).matches()) {
            throw new Payload.Unreadable("the value is not a number");
        }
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
