package dev.sluice.iot.history.query;

import dev.sluice.core.problem.Problem;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a query can give for each bucket. */
public enum Aggregate {
    MIN("min"),
    MAX("max"),
    AVG("avg"),
    COUNT("count"),
    FIRST("first"),
    LAST("last"),
    TIME_AVG("timeAvg"),
    INCREASE("increase"),
    INTEGRAL("integral"),
    COVERAGE("coverage");

    final String field;

    Aggregate(String field) {
        this.field = field;
    }

    boolean hasUnit() {
        return this != COUNT && this != COVERAGE;
    }

    /** By default all but {@code increase} and {@code integral}, which each suit one kind of point. */
    static List<Aggregate> parse(@Nullable List<String> fields) {
        if (fields == null || fields.isEmpty()) {
            return Stream.of(values())
                    .filter(one -> one != INCREASE && one != INTEGRAL)
                    .toList();
        }
        return fields.stream().map(Aggregate::named).distinct().toList();
    }

    private static Aggregate named(@Nullable String field) {
        return Stream.of(values())
                .filter(one -> one.field.equals(field))
                .findFirst()
                .orElseThrow(() -> Problem.invalid(
                        "aggregates",
                        Problem.quote(field) + " is not one of "
                                + Stream.of(values()).map(one -> one.field).collect(Collectors.joining(", ")) + "."));
    }
}
