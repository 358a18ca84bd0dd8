package dev.sluice.iot.query;

import dev.sluice.core.problem.Problem;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a query can give for each bucket. */
enum Aggregate {
    MIN("min"),
    MAX("max"),
    AVG("avg"),
    COUNT("count"),
    FIRST("first"),
    LAST("last"),
    TIME_AVG("timeAvg"),
    INCREASE("increase"),
    COVERAGE("coverage");

    final String field;

    Aggregate(String field) {
        this.field = field;
    }

    /** By default all but {@code increase}, which would give a believable number for a point that is no counter. */
    static List<Aggregate> parse(@Nullable List<String> fields) {
        if (fields == null || fields.isEmpty()) {
            return Stream.of(values()).filter(one -> one != INCREASE).toList();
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
