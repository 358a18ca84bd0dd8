package dev.sluice.bulk.read;

import dev.sluice.bulk.catalog.Action;
import dev.sluice.bulk.catalog.ItemSchema;
import dev.sluice.bulk.item.SourceLayout;
import dev.sluice.core.input.ColumnMap;
import dev.sluice.core.problem.Problem;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides which field of an item each column of a table fills. */
final class TableColumns {
    private final List<String> known;
    private final List<Map.Entry<String, String>> mapping;

    TableColumns(Action action, ReadOptions options) {
        ItemSchema schema = action.itemSchema();
        known = schema == null ? List.of() : schema.fields();
        mapping = ColumnMap.parse(options.map());
    }

    boolean expectsAny() {
        return !known.isEmpty() || !mapping.isEmpty();
    }

    boolean isExpected(String header) {
        return known.stream().anyMatch(header::equalsIgnoreCase)
                || mapping.stream().map(Map.Entry::getValue).anyMatch(header::equalsIgnoreCase);
    }

    /** For each column its field: null where it is left out, and empty where it has no name. */
    List<@Nullable String> fieldsOf(List<String> header, long line) {
        for (Map.Entry<String, String> pair : mapping) {
            if (!pair.getKey().equals(ColumnMap.IGNORE)
                    && header.stream().noneMatch(pair.getValue()::equalsIgnoreCase)) {
                throw Problem.invalid(
                        "map",
                        "the file has no column " + Problem.quote(pair.getValue()) + ". It has "
                                + Problem.shorten(String.join(", ", header)) + ".");
            }
        }
        List<@Nullable String> fields = new ArrayList<>();
        Set<String> seen = new HashSet<>();
        Set<String> names = new HashSet<>(header);
        for (String name : header) {
            String field = fieldOf(name, names);
            if (field != null && !field.isEmpty() && !seen.add(field)) {
                throw Problem.invalid(line, field, "two columns have this name. Rename or remove one.");
            }
            fields.add(field);
        }
        return fields;
    }

    private @Nullable String fieldOf(String name, Set<String> header) {
        Optional<String> mapped = mapping.stream()
                .filter(pair -> pair.getValue().equalsIgnoreCase(name))
                .map(Map.Entry::getKey)
                .findFirst();
        if (mapped.isPresent()) {
            return mapped.get().equals(ColumnMap.IGNORE) ? null : mapped.get();
        }
        if (SourceLayout.ADDED.stream().anyMatch(name::equalsIgnoreCase)) {
            return null;
        }
        return known.contains(name)
                ? name
                : known.stream()
                        .filter(field -> field.equalsIgnoreCase(name) && !header.contains(field))
                        .findFirst()
                        .orElse(name);
    }
}
