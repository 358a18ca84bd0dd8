package dev.sluice.iot.device.pointlist;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.problem.Problem;
import dev.sluice.iot.device.PointDefinition;
import dev.sluice.iot.driver.Driver;
import dev.sluice.iot.driver.Fields;
import dev.sluice.iot.expression.Expression;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the columns that every protocol has, and lets the driver read its own. */
final class PointColumns {

    static final int MAX_NAME = 200;
    private static final int MAX_UNIT = 64;
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cs}]");

    /** Such as 0.1V, 1/10 °C, x100 or kW/10, but not 1/min. */
    private static final Pattern UNIT_WITH_FACTOR = Pattern.compile(
            "(?!1(?![\\d.,]|/\\d))[(\\[]?[.,]?\\d.*|.*[x×*/]\\s*[.,]?\\d[\\d.,]*[)\\]]?|[x×*]\\s*\\d.*");

    private PointColumns() {}

    /** The result means something only if the row has no faults afterwards. */
    static PointDefinition read(Fields row, @Nullable Driver driver) {
        var settings = new HashMap<>(TemplateParameters.takeOut(row));
        foldIntoScale(row);
        for (String column : List.of("scaleFactorAddress", "bit", "bits")) {
            if (row.has(column) && (driver == null || !driver.pointColumns().contains(column))) {
                row.reject(column, "applies only to Modbus points.");
            }
        }
        boolean calculated = row.has(PointDefinition.EXPRESSION);
        settings.putAll(calculated ? calculation(row, driver) : driver == null ? Map.of() : driver.pointSettings(row));
        row.require("name", "Every point needs a name.");
        var point = new PointDefinition(
                requireNonNullElse(label(row, "name", MAX_NAME), ""),
                label(row, "unit", MAX_UNIT),
                unless(BigDecimal.ONE, row.decimal("scale")),
                unless(BigDecimal.ZERO, row.decimal("offset")),
                row.decimal("deadband"),
                row.flag("writable", false),
                row.decimal("min"),
                row.decimal("max"),
                settings,
                TraitColumns.read(row));
        check(row, point);
        if (calculated) {
            checkUnpolled(row, point, "a calculated point", "whose value is its expression's");
        } else if (driver == null) {
            checkUnpolled(row, point, "a push device", "whose values are stored as they are sent");
        }
        return point;
    }

    private static void foldIntoScale(Fields row) {
        BigDecimal divisor = row.decimal("divisor");
        if (divisor != null && divisor.signum() == 0) {
            row.reject("divisor", "cannot be 0.");
        } else if (divisor != null) {
            row.setDecimal(
                    "scale",
                    requireNonNullElse(row.decimal("scale"), BigDecimal.ONE).divide(divisor, MathContext.DECIMAL128));
        }
        String text = row.text("formula");
        if (text == null) {
            return;
        }
        Optional<Formula> formula = Formula.parse(text);
        if (formula.isEmpty()) {
            row.reject(
                    "formula",
                    Problem.quote(text)
                            + " is neither linear in x nor a SunSpec scale factor, so Sluice cannot apply it. Remove the row, or clear the formula to take the raw value.");
        } else if (unless(BigDecimal.ONE, row.decimal("scale")) != null
                || unless(BigDecimal.ZERO, row.decimal("offset")) != null) {
            row.reject(
                    "formula",
                    "comes with a scale or offset, and it is unclear which applies first. Work them into the formula.");
        } else {
            row.setDecimal("scale", formula.get().scale());
            row.setDecimal("offset", formula.get().offset());
            Optional.ofNullable(formula.get().scaleFactorAddress())
                    .ifPresent(address -> row.set("scaleFactorAddress", address));
        }
    }

    private static void check(Fields row, PointDefinition point) {
        if (point.scale() == null
                && point.unit() != null
                && UNIT_WITH_FACTOR.matcher(point.unit()).matches()) {
            row.warn("The unit " + Problem.quote(point.unit()) + " of " + Problem.quote(point.name())
                    + " holds a factor, which Sluice doesn't apply. Move it to a scale column.");
        }
        if (point.scale() != null && point.scale().signum() == 0) {
            row.reject("scale", "cannot be 0. Leave it empty for no scaling.");
        }
        if (point.deadband() != null && point.deadband().signum() < 0) {
            row.reject("deadband", "cannot be negative.");
        }
        if (point.min() != null && point.max() != null && point.min().compareTo(point.max()) > 0) {
            row.reject("min", point.min() + " is above the max of " + point.max() + ".");
        }
    }

    private static Map<String, Object> calculation(Fields row, @Nullable Driver driver) {
        String text = row.text(PointDefinition.EXPRESSION, "");
        try {
            var unused = new Expression(text);
        } catch (IllegalArgumentException e) {
            row.reject(PointDefinition.EXPRESSION, String.valueOf(e.getMessage()));
        }
        Stream.ofNullable(driver)
                .flatMap(own -> own.pointColumns().stream())
                .filter(row::has)
                .findFirst()
                .ifPresent(column -> row.reject(column, "has no meaning beside an expression. Clear one of the two."));
        return Map.of(PointDefinition.EXPRESSION, text);
    }

    private static void checkUnpolled(Fields row, PointDefinition point, String what, String why) {
        for (String column : List.of("scale", "offset", "deadband", "noData", "validMin", "validMax")) {
            if (point.columns().containsKey(column)) {
                row.reject(column, "does not apply to " + what + ", " + why + ".");
            }
        }
        if (point.writable()) {
            row.reject("writable", "cannot be true: Sluice has no way to write to " + what + ".");
        }
    }

    private static @Nullable String label(Fields row, String column, int longest) {
        String text = row.text(column);
        if (text != null
                && (text.length() > longest || UNPRINTABLE.matcher(text).find())) {
            row.reject(column, Problem.quote(text) + " must be one line of at most " + longest + " characters.");
        }
        return text;
    }

    private static @Nullable BigDecimal unless(BigDecimal neutral, @Nullable BigDecimal value) {
        return value == null || value.compareTo(neutral) == 0 ? null : value;
    }

    /** The point with some columns set; null clears one. */
    static PointDefinition edited(
            PointDefinition point, Map<String, @Nullable Object> changes, @Nullable Driver driver) {
        var columns = new LinkedHashMap<String, @Nullable Object>(point.columns());
        columns.putAll(changes);
        Fields fields = Fields.of(columns);
        changes.keySet().stream()
                .filter(column -> !Vocabulary.COMMON.contains(column)
                        && (driver == null || !driver.pointColumns().contains(column)))
                .forEach(column -> fields.reject(column, "is not a column of this device's points."));
        if (!Objects.equals(columns.get("addressing"), point.settings().get("addressing"))) {
            Stream.of("address", "scaleFactorAddress")
                    .filter(column -> fields.has(column) && !changes.containsKey(column))
                    .forEach(column -> fields.reject(column, "must be given again when the addressing changes."));
        }
        PointDefinition edited = read(fields, driver);
        TraitColumns.LENIENT.stream()
                .filter(column -> fields.has(column) && !edited.columns().containsKey(column))
                .forEach(column -> fields.reject(
                        column, "must be like " + (column.equals("states") ? "0=Off|1=On." : "30s, from 10ms to 1d.")));
        fields.throwIfInvalid();
        return edited;
    }
}
