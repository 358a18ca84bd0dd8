package dev.sluice.iot.device.pointlist;

import dev.sluice.core.problem.Problem;
import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.DeviceTags;
import dev.sluice.iot.device.PointDefinition;
import dev.sluice.iot.driver.Driver;
import dev.sluice.iot.driver.Fields;
import dev.sluice.iot.expression.Expression;
import dev.sluice.iot.expression.NoResult;
import dev.sluice.iot.expression.Operands;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Cells of a template such as {@code 0.1 * ${ct}}, which each device fills in with its own parameters. */
final class TemplateParameters {

    private static final List<String> COLUMNS = List.of(
            "scale", "offset", "deadband", "min", "max", "validMin", "validMax", "wrapsAt", PointDefinition.EXPRESSION);
    private static final Pattern PLACE = Pattern.compile("\\$\\{(\\w+)}");

    /** In an expression, a place stands for a number as this does, until it is filled in. */
    private static final Pattern STAND_IN = Pattern.compile("if\\(1, 1, '\\$\\{(\\w+)}'\\)");

    private TemplateParameters() {}

    /** Takes such cells out of a row, and returns them as settings. */
    static Map<String, Object> takeOut(Fields row) {
        var cells = new HashMap<String, Object>();
        for (String column : COLUMNS) {
            String text = row.text(column, "");
            if (PLACE.matcher(text).find()) {
                cells.put(PointDefinition.UNFILLED + column, text);
                row.set(column, column.equals(PointDefinition.EXPRESSION) ? withStandIns(text) : null);
                check(row, column, text);
            }
        }
        return cells;
    }

    static boolean anyIn(PointDefinition point) {
        return point.settings().keySet().stream().anyMatch(name -> name.startsWith(PointDefinition.UNFILLED));
    }

    static PointDefinition fill(PointDefinition point, Device device, @Nullable Driver driver) {
        if (!anyIn(point)) {
            return point;
        }
        Map<String, String> parameters =
                DeviceTags.PARAMETERS.in(device.definition().settings());
        UnaryOperator<String> valueOf = name -> Optional.ofNullable(parameters.get(name))
                .orElseThrow(() -> Problem.invalid(
                        DeviceTags.PARAMETERS.settingOf(name),
                        "is missing on " + Problem.quote(device.name()) + ", and its template needs it for "
                                + Problem.quote(point.name()) + "."));
        var cells = new HashMap<String, @Nullable Object>();
        for (String column : COLUMNS) {
            if (point.settings().get(PointDefinition.UNFILLED + column) instanceof String text) {
                cells.put(
                        column,
                        column.equals(PointDefinition.EXPRESSION)
                                ? PLACE.matcher(text).replaceAll(place -> "(" + valueOf.apply(place.group(1)) + ")")
                                : number(column, text, valueOf));
            }
        }
        return PointColumns.edited(point, cells, driver);
    }

    /** With its expression rewritten, if it has one. */
    static PointDefinition withExpression(PointDefinition point, UnaryOperator<String> rewrite) {
        var settings = new HashMap<>(point.settings());
        point.expression().map(rewrite).ifPresent(text -> {
            settings.put(PointDefinition.EXPRESSION, text);
            settings.computeIfPresent(
                    PointDefinition.UNFILLED + PointDefinition.EXPRESSION,
                    (name, old) -> STAND_IN.matcher(text).replaceAll("\\${$1}"));
        });
        return point.with(settings);
    }

    private static String withStandIns(String text) {
        return PLACE.matcher(text).replaceAll("if(1, 1, '$0')");
    }

    private static void check(Fields row, String column, String text) {
        if (column.equals("scale") && (row.has("divisor") || row.has("formula"))) {
            row.reject(column, "has a parameter, so work the divisor or the formula into it.");
        } else if (!column.equals(PointDefinition.EXPRESSION)
                && !PLACE.matcher(text).replaceAll("1").matches("[\\d.eE+*/() -]+")) {
            row.reject(column, Problem.quote(text) + " must be like ${ct} or 0.1 * ${ct}, with a decimal point.");
        }
    }

    private static BigDecimal number(String column, String text, UnaryOperator<String> valueOf) {
        try {
            var arithmetic = new Expression(PLACE.matcher(text).replaceAll("point('$1')"));
            return Operands.number(Operands.of(arithmetic.evaluate(arithmetic.references().stream()
                    .<Object>map(place -> new BigDecimal(valueOf.apply(place.point())))
                    .toList())));
        } catch (IllegalArgumentException | NoResult e) {
            throw Problem.invalid(column, Problem.quote(text) + " can't be worked out: " + e.getMessage());
        }
    }
}
