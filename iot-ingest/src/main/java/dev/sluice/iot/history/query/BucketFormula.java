package dev.sluice.iot.history.query;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.problem.Problem;
import dev.sluice.iot.device.catalog.Catalog;
import dev.sluice.iot.device.catalog.Viewer;
import dev.sluice.iot.device.catalog.VisiblePoint;
import dev.sluice.iot.expression.Expression;
import dev.sluice.iot.expression.Inputs;
import dev.sluice.iot.expression.NoResult;
import dev.sluice.iot.expression.Operands;
import dev.sluice.iot.expression.Reference;
import dev.sluice.iot.expression.Syntax;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** A formula of a query. It is worked out for each bucket and aggregate from its inputs' figures, and takes over their flags. */
record BucketFormula(
        String name,
        Expression expression,
        List<List<VisiblePoint>> operands,
        @Nullable String fault) {

    private static final int MOST = 100;

    static List<BucketFormula> parse(@Nullable Map<String, String> given, Catalog catalog, Viewer viewer) {
        Map<String, String> formulas = requireNonNullElse(given, Map.of());
        if (formulas.size() > MOST) {
            throw Problem.invalid("formulas", "takes up to " + MOST + ".");
        }
        return formulas.entrySet().stream()
                .map(one -> parse(one.getKey(), String.valueOf(one.getValue()), new Inputs(catalog, viewer)))
                .toList();
    }

    private static BucketFormula parse(String name, String text, Inputs inputs) {
        if (!name.matches("[^\\p{Cc}\\p{Cs}]{1,200}")) {
            throw Problem.invalid(
                    "formulas", Problem.quote(name) + " must be a name of 1 to 200 characters on one line.");
        }
        try {
            var expression = new Expression(text);
            for (Reference reference : expression.references()) {
                if (reference.device() == null
                        || !(reference.isPattern() || reference.kind() == Reference.Kind.POINT)) {
                    throw Syntax.fault(
                            reference.place(),
                            "a formula takes point, sum, avg, min and max, each with a device and a point");
                }
            }
            return new BucketFormula(
                    name,
                    expression,
                    expression.references().stream()
                            .map(reference -> inputs.of(reference, ""))
                            .toList(),
                    inputs.fault());
        } catch (IllegalArgumentException e) {
            throw Problem.invalid("formulas." + name, String.valueOf(e.getMessage()));
        }
    }

    Stream<VisiblePoint> inputs() {
        return operands.stream().flatMap(List::stream);
    }

    QueryResult.Bucket figuresOf(List<Aggregate> aggregates, Function<VisiblePoint, QueryResult.Bucket> bucketOf) {
        Set<Flag> flags = EnumSet.noneOf(Flag.class);
        inputs().forEach(input -> flags.addAll(bucketOf.apply(input).flags()));
        var figures = new ArrayList<@Nullable Number>();
        String note = null;
        for (Aggregate aggregate : aggregates) {
            try {
                figures.add(figure(
                        aggregate, input -> bucketOf.apply(input).figures().get(aggregates.indexOf(aggregate))));
            } catch (NoResult e) {
                figures.add(null);
                note = StringUtils.capitalize(e.reason()) + ".";
            }
        }
        List<String> units = inputs().flatMap(
                        input -> Stream.ofNullable(bucketOf.apply(input).unit()))
                .distinct()
                .toList();
        boolean onlyAdds =
                expression.text().replaceAll("\"[^\"]*\"|'[^']*'", "").matches("[^*/<>=!&|]*");
        if (onlyAdds && units.size() > 1) {
            note = "It adds up different units: " + String.join(", ", units) + ".";
        }
        if (fault != null || (onlyAdds && units.size() > 1)) {
            flags.add(Flag.DOUBTFUL);
        }
        return new QueryResult.Bucket(figures, onlyAdds && units.size() == 1 ? units.get(0) : null, flags, note);
    }

    /** Its coverage and its count are those of its weakest input. */
    private @Nullable Number figure(Aggregate aggregate, Function<VisiblePoint, @Nullable Number> figureOf) {
        if (fault != null) {
            throw new NoResult(fault);
        }
        if (!aggregate.hasUnit()) {
            return inputs().flatMap(input -> Stream.ofNullable(figureOf.apply(input)))
                    .min(Comparator.comparingDouble(Number::doubleValue))
                    .orElse(null);
        }
        var values = new ArrayList<Object>();
        for (Reference reference : expression.references()) {
            values.add(reference.combine(operands.get(values.size()).stream()
                    .map(input -> Operands.number(Operands.of(Optional.ofNullable(figureOf.apply(input))
                            .orElseThrow(() -> new NoResult("there is no " + aggregate.field + " of "
                                    + input.deviceName() + " / " + input.name())))))
                    .toList()));
        }
        return (Number) Operands.toValue(Operands.number(Operands.of(expression.evaluate(values))));
    }
}
