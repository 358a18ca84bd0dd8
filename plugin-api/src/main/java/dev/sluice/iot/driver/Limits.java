package dev.sluice.iot.driver;

import dev.sluice.iot.device.PointDefinition;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** The range within which a point may be written. */
public record Limits(@Nullable BigDecimal min, @Nullable BigDecimal max) {

    public static Limits of(PointDefinition point) {
        return new Limits(point.min(), point.max());
    }

    public boolean exist() {
        return min != null || max != null;
    }

    public boolean admit(BigDecimal value) {
        return (min == null || value.compareTo(min) >= 0) && (max == null || value.compareTo(max) <= 0);
    }

    public String describe() {
        if (min != null && max != null) {
            return "between " + min + " and " + max;
        }
        return min != null ? "at least " + min : "at most " + max;
    }
}
