package dev.sluice.iot.driver;

import dev.sluice.iot.device.PointTraits;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** Tells measurements from the numbers that only look like them. */
public final class Validity {

    private Validity() {}

    public static boolean isNoData(PointTraits traits, Number raw) {
        for (BigDecimal marker : traits.noData()) {
            if (raw instanceof Double real ? isSame(marker, real) : marker.compareTo(exactly(raw)) == 0) {
                return true;
            }
        }
        return false;
    }

    /** Why a scaled value can't be a measurement; null if it can. */
    static @Nullable String faultOf(PointTraits traits, Number value) {
        if (value instanceof Double real && !Double.isFinite(real)) {
            return real.isNaN() ? "the value is NaN" : "the value is infinite";
        }
        if (traits.validMin() != null && exactly(value).compareTo(traits.validMin()) < 0) {
            return "the value is below the validMin of " + traits.validMin().toPlainString();
        }
        if (traits.validMax() != null && exactly(value).compareTo(traits.validMax()) > 0) {
            return "the value is above the validMax of " + traits.validMax().toPlainString();
        }
        return null;
    }

    /** Manuals print a 32-bit float with more digits than it holds. */
    private static boolean isSame(BigDecimal marker, double raw) {
        return marker.doubleValue() == raw || Scaling.widen(marker.floatValue()) == raw;
    }

    private static BigDecimal exactly(Number number) {
        return new BigDecimal(number.toString());
    }
}
