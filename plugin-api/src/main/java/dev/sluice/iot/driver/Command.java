package dev.sluice.iot.driver;

import dev.sluice.core.problem.Problem;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A write.
 *
 * @param value a BigDecimal, Boolean or String; null gives up the priority
 * @param permit whether the write may still leave
 * @param validFor how long it may be on its way, for a protocol that stores and forwards
 */
public record Command(@Nullable Object value, int priority, BooleanSupplier permit, Duration validFor) {

    public Command(@Nullable Object value, int priority, BooleanSupplier permit) {
        this(value, priority, permit, Duration.ZERO);
    }

    /** Call this after connecting and immediately before the write is sent. */
    public void checkPermit() throws DeviceException {
        if (!permit.getAsBoolean()) {
            throw new DeviceException(DeviceException.Kind.WITHHELD, "the write was not sent in time");
        }
    }

    public BigDecimal number() throws DeviceException {
        if (value instanceof BigDecimal number) {
            return number;
        }
        if (value instanceof String text && text.strip().matches("[+-]?\\d{1,40}(\\.\\d{1,40})?([eE][+-]?\\d{1,3})?")) {
            return new BigDecimal(text.strip());
        }
        throw DeviceException.invalid("the point takes a number, such as 21.5, not " + Problem.quote(value));
    }

    public boolean flag() throws DeviceException {
        Object plain = value instanceof BigDecimal number ? number.stripTrailingZeros() : value;
        return switch (String.valueOf(plain).strip().toLowerCase(Locale.ROOT)) {
            case "true", "1", "on", "active" -> true;
            case "false", "0", "off", "inactive" -> false;
            default -> throw DeviceException.invalid("the point takes true or false, not " + Problem.quote(value));
        };
    }

    public String text() throws DeviceException {
        if (value instanceof String text) {
            return text;
        }
        throw DeviceException.invalid("the point takes a string, not " + value);
    }
}
