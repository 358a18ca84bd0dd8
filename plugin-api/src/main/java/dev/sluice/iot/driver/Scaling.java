package dev.sluice.iot.driver;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.iot.device.Point;
import dev.sluice.iot.device.PointDefinition;
import dev.sluice.iot.device.PointTraits;
import dev.sluice.iot.value.Quality;
import dev.sluice.iot.value.Reading;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import tools.jackson.core.io.NumberOutput;

/** Turns raw numbers into values and back, in decimal, so that 4998 at scale 0.01 is exactly 49.98. */
public record Scaling(BigDecimal scale, BigDecimal offset) {

    public static Scaling of(PointDefinition point) {
        return new Scaling(
                requireNonNullElse(point.scale(), BigDecimal.ONE), requireNonNullElse(point.offset(), BigDecimal.ZERO));
    }

    /** The double that prints as the float does: 230.1 rather than 230.10000610351562. */
    public static double widen(float raw) {
        // Float.toString does not always give the shortest digits before Java 19.
        return Double.parseDouble(NumberOutput.toString(raw, true));
    }

    /** A Long where one holds the number. */
    public static Number narrow(BigInteger whole) {
        return whole.bitLength() < Long.SIZE ? (Number) whole.longValue() : whole;
    }

    public Scaling timesPowerOfTen(int exponent) {
        return new Scaling(scale.scaleByPowerOfTen(exponent), offset);
    }

    /** The reading for a raw Boolean, String, Long, BigInteger or Double. It is bad if the point's traits rule it out, or it isn't finite. */
    public Reading reading(Point point, Object raw, long at) {
        if (!(raw instanceof Number number)) {
            return new Reading(point.id(), point.name(), raw, at, Quality.GOOD, null);
        }
        PointTraits traits = point.definition().traits();
        if (Validity.isNoData(traits, number)) {
            return Readings.noData(point, at);
        }
        Number value = apply(number);
        String fault = Validity.faultOf(traits, value);
        return fault == null
                ? new Reading(point.id(), point.name(), value, at, Quality.GOOD, null)
                : Readings.bad(point, at, fault);
    }

    /** The raw number for a value, for a point that holds fractions. */
    public BigDecimal raw(BigDecimal value) {
        return value.subtract(offset).divide(scale, MathContext.DECIMAL128);
    }

    /** The nearest whole raw number. An unscaled point counts or enumerates, so a fraction for it is a mistake. */
    public BigInteger wholeRaw(BigDecimal value, PointDefinition point) throws DeviceException {
        BigDecimal exact = raw(value);
        BigDecimal whole = exact.setScale(0, RoundingMode.HALF_UP);
        if (changesNothing() && whole.compareTo(exact) != 0) {
            throw DeviceException.invalid("the point takes whole numbers, not " + value.toPlainString());
        }
        BigDecimal landing = whole.multiply(scale).add(offset);
        if (!Limits.of(point).admit(landing)) {
            throw DeviceException.invalid("%s rounds to %s in this point, which is not %s"
                    .formatted(
                            value.toPlainString(),
                            landing.toPlainString(),
                            Limits.of(point).describe()));
        }
        return whole.toBigIntegerExact();
    }

    private boolean changesNothing() {
        return offset.signum() == 0 && scale.compareTo(BigDecimal.ONE) == 0;
    }

    private Number apply(Number raw) {
        if (changesNothing()) {
            return raw;
        }
        if (raw instanceof Double real) {
            return Double.isFinite(real) ? scaled(BigDecimal.valueOf(real)).doubleValue() : real;
        }
        BigDecimal value =
                scaled(raw instanceof BigInteger big ? new BigDecimal(big) : BigDecimal.valueOf(raw.longValue()));
        if (value.scale() <= 0) {
            BigInteger whole = value.toBigInteger();
            if (whole.bitLength() < (whole.signum() < 0 ? 64 : 65)) {
                return narrow(whole);
            }
        }
        return value.doubleValue();
    }

    private BigDecimal scaled(BigDecimal raw) {
        return raw.multiply(scale).add(offset);
    }
}
