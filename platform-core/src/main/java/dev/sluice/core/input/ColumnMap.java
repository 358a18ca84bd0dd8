package dev.sluice.core.input;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.problem.Problem;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the parameter {@code map}, whose pairs name a column as Sluice knows it and then as the file has it. */
public final class ColumnMap {
    /** In place of Sluice's name, for a column to leave out. */
    public static final String IGNORE = "ignore";

    private ColumnMap() {}

    public static List<Map.Entry<String, String>> parse(@Nullable List<String> map) {
        return requireNonNullElse(map, List.<String>of()).stream()
                .flatMap(pairs -> Stream.of(pairs.split(",")))
                .filter(pair -> !pair.isBlank())
                .map(ColumnMap::pair)
                .toList();
    }

    private static Map.Entry<String, String> pair(String text) {
        String[] sides = text.split("[:=]", 2);
        if (sides.length < 2) {
            throw Problem.invalid(
                    "map",
                    Problem.quote(text)
                            + " is not a pair. Write map=name:Tag,address:Register, with Sluice's column first.");
        }
        return Map.entry(sides[0].strip(), sides[1].strip());
    }
}
