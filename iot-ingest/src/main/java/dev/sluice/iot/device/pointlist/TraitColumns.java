package dev.sluice.iot.device.pointlist;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.iot.device.CounterKind;
import dev.sluice.iot.device.PointTraits;
import dev.sluice.iot.device.States;
import dev.sluice.iot.driver.Fields;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the columns that say what a point's values mean. */
final class TraitColumns {

    /** Vendors use these headers for free text, so a cell that Sluice can't read is left out with a warning. */
    static final List<String> LENIENT = List.of("states", "pollInterval");

    private static final int LONGEST_DESCRIPTION = 500;
    private static final int MOST_MARKERS = 16;
    private static final Pattern HEX = Pattern.compile("0[xX]\\p{XDigit}{1,16}");
    private static final Pattern DECIMAL = Pattern.compile("[+-]?\\d{1,40}(\\.\\d{1,40})?([eE][+-]?\\d{1,2})?");

    private TraitColumns() {}

    static PointTraits read(Fields row) {
        var traits = new PointTraits(
                description(row),
                leniently(
                        row,
                        "states",
                        cell -> cell.read(
                                "states", States::normal, "a list of up to 4,000 characters such as 0=Off|1=On")),
                requireNonNullElse(
                        row.read(
                                "noData",
                                TraitColumns::markers,
                                "a list of raw numbers between spaces, such as 0x8000 -1"),
                        List.of()),
                row.decimal("validMin"),
                row.decimal("validMax"),
                leniently(row, "pollInterval", cell -> cell.duration("pollInterval", "10ms", "1d", Duration.ZERO)),
                row.choice("counter", List.of(CounterKind.values())),
                row.decimal("wrapsAt"));
        if (traits.wrapsAt() != null && (traits.wrapsAt().signum() <= 0 || traits.counter() == CounterKind.RESETTING)) {
            row.reject("wrapsAt", "must be above 0, and applies only to a lifetime counter.");
        }
        if (traits.validMin() != null
                && traits.validMax() != null
                && traits.validMin().compareTo(traits.validMax()) > 0) {
            row.reject("validMin", traits.validMin() + " is above the validMax of " + traits.validMax() + ".");
        }
        return traits;
    }

    private static @Nullable String description(Fields row) {
        String text = row.text("description");
        if (text == null) {
            return null;
        }
        String line = text.replaceAll("[\\s\\p{Cc}\\p{Cs}]+", " ").strip();
        int kept = Math.min(line.codePointCount(0, line.length()), LONGEST_DESCRIPTION);
        return line.isEmpty()
                ? null
                : line.substring(0, line.offsetByCodePoints(0, kept)).strip();
    }

    private static <T> @Nullable T leniently(Fields row, String column, Function<Fields, @Nullable T> reader) {
        String text = row.text(column);
        if (text == null) {
            return null;
        }
        Fields cell = Fields.of(Map.of(column, text));
        T value = reader.apply(cell);
        cell.faults().forEach(fault -> row.warn("A cell of " + column + " is left out: " + fault.message()));
        return cell.faults().isEmpty() ? value : null;
    }

    private static @Nullable List<BigDecimal> markers(String text) {
        var markers = new ArrayList<BigDecimal>();
        for (String word : text.replace('\u2212', '-').split("\\s+", MOST_MARKERS)) {
            if (HEX.matcher(word).matches()) {
                markers.add(new BigDecimal(new BigInteger(word.substring(2), 16)));
            } else if (DECIMAL.matcher(word).matches()) {
                markers.add(
                        new BigDecimal(new BigDecimal(word).stripTrailingZeros().toPlainString()));
            } else {
                return null;
            }
        }
        return markers;
    }
}
