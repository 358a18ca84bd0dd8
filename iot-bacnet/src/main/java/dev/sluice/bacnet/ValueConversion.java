package dev.sluice.bacnet;

import com.serotonin.bacnet4j.type.Encodable;
import com.serotonin.bacnet4j.type.constructed.StatusFlags;
import com.serotonin.bacnet4j.type.enumerated.BinaryPV;
import com.serotonin.bacnet4j.type.primitive.BitString;
import com.serotonin.bacnet4j.type.primitive.CharacterString;
import com.serotonin.bacnet4j.type.primitive.Enumerated;
import com.serotonin.bacnet4j.type.primitive.Real;
import com.serotonin.bacnet4j.type.primitive.SignedInteger;
import com.serotonin.bacnet4j.type.primitive.UnsignedInteger;
import dev.sluice.iot.device.Point;
import dev.sluice.iot.driver.Command;
import dev.sluice.iot.driver.DeviceException;
import dev.sluice.iot.driver.Readings;
import dev.sluice.iot.driver.Scaling;
import dev.sluice.iot.value.Reading;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Converts between BACnet's values and Sluice's. */
final class ValueConversion {

    private ValueConversion() {}

    /** A fault makes a value bad. Out of service and overridden make it uncertain; an alarm says nothing against it. */
    static Reading reading(Point point, Answer value, Answer flags) {
        if (value.value() == null) {
            return Readings.bad(point, value.at(), value.error());
        }
        StatusFlags status = flags.as(StatusFlags.class)
                .filter(bits -> bits.getValue().length >= 4)
                .orElse(new StatusFlags(false, false, false, false));
        if (status.isFault()) {
            return Readings.bad(point, value.at(), "the object reports a fault");
        }
        Object raw = plain(value.value());
        if (raw == null) {
            return Readings.bad(point, value.at(), "the property is not a number, a boolean or a text");
        }
        Reading reading = Scaling.of(point.definition()).reading(point, raw, value.at());
        if (status.isOutOfService() || status.isOverridden()) {
            return Readings.doubt(
                    reading, status.isOutOfService() ? "the object is out of service" : "the object is overridden");
        }
        return reading;
    }

    /** Null for a list or any other compound value. */
    static @Nullable Object plain(Encodable value) {
        if (value instanceof Real real) {
            return Scaling.widen(real.floatValue());
        } else if (value instanceof com.serotonin.bacnet4j.type.primitive.Double real) {
            return real.doubleValue();
        } else if (value instanceof BinaryPV binary) {
            return binary.intValue() != 0;
        } else if (value instanceof com.serotonin.bacnet4j.type.primitive.Boolean flag) {
            return flag.booleanValue();
        } else if (value instanceof UnsignedInteger number) {
            return whole(number.bigIntegerValue());
        } else if (value instanceof SignedInteger number) {
            return whole(number.bigIntegerValue());
        } else if (value instanceof Enumerated number) {
            return whole(number.bigIntegerValue());
        } else if (value instanceof CharacterString text) {
            return Readings.tidy(text.getValue());
        } else if (value instanceof BitString bits) {
            return IntStream.range(0, bits.getValue().length)
                    .mapToObj(bit -> bits.getValue()[bit] ? "1" : "0")
                    .collect(Collectors.joining());
        }
        return null;
    }

    /** The command's value in the type that the property has now, which also serves for a vendor's own properties. */
    static Encodable encode(Command command, Point point, Encodable current) throws DeviceException {
        Scaling scaling = Scaling.of(point.definition());
        if (current instanceof BinaryPV) {
            return command.flag() ? BinaryPV.active : BinaryPV.inactive;
        } else if (current instanceof com.serotonin.bacnet4j.type.primitive.Boolean) {
            return com.serotonin.bacnet4j.type.primitive.Boolean.valueOf(command.flag());
        } else if (current instanceof CharacterString) {
            return new CharacterString(command.text());
        } else if (current instanceof Real || current instanceof com.serotonin.bacnet4j.type.primitive.Double) {
            BigDecimal raw = scaling.raw(command.number());
            requireFit(Double.isFinite(current instanceof Real ? raw.floatValue() : raw.doubleValue()), raw);
            return current instanceof Real
                    ? new Real(raw.floatValue())
                    : new com.serotonin.bacnet4j.type.primitive.Double(raw.doubleValue());
        } else if (current instanceof SignedInteger
                || current instanceof UnsignedInteger
                || current instanceof Enumerated) {
            BigInteger raw = scaling.wholeRaw(command.number(), point.definition());
            requireFit(raw.bitLength() < 64 && (raw.signum() >= 0 || current instanceof SignedInteger), raw);
            return current instanceof SignedInteger
                    ? new SignedInteger(raw.longValue())
                    : current instanceof UnsignedInteger
                            ? new UnsignedInteger(raw.longValue())
                            : raw.bitLength() < 32 ? new Enumerated(raw.intValue()) : new Enumerated(raw);
        }
        throw DeviceException.invalid("the property is not a number, a boolean or a text");
    }

    private static Number whole(BigInteger number) {
        return number.bitLength() < (number.signum() < 0 ? 64 : 65) ? Scaling.narrow(number) : number.doubleValue();
    }

    private static void requireFit(boolean fits, Number raw) throws DeviceException {
        if (!fits) {
            throw DeviceException.invalid("the raw value " + raw + " does not fit the property's type");
        }
    }
}
