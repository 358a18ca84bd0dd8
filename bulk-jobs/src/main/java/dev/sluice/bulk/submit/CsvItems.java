package dev.sluice.bulk.submit;

import dev.sluice.bulk.ExactJson;
import dev.sluice.bulk.catalog.Action;
import dev.sluice.bulk.catalog.ItemSchema;
import dev.sluice.core.input.Table;
import dev.sluice.core.problem.Problem;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/** Makes items of a table's rows: objects of strings, typed only where the action's schema says so. */
final class CsvItems {

    private final List<String> columns;
    private final List<Set<String>> types;
    private final Set<String> numeric = new HashSet<>();
    private final CsvNumbers numbers;

    CsvItems(Table table, Action action, CsvNumbers numbers) {
        this.numbers = numbers;
        ItemSchema schema = action.itemSchema();
        columns = table.header();
        types = columns.stream()
                .map(column -> schema == null ? Set.<String>of() : schema.typesOf(column))
                .toList();
        for (int i = 0; i < columns.size(); i++) {
            if (isNumber(types.get(i))
                    || action.handler().numericFields().stream().anyMatch(columns.get(i)::equalsIgnoreCase)) {
                numeric.add(columns.get(i));
            }
        }
        Set<String> seen = new HashSet<>();
        for (String column : columns) {
            if (!column.isEmpty() && !seen.add(column)) {
                throw Problem.invalid(table.headerLine(), column, "two columns have this name. Rename or remove one.");
            }
        }
    }

    ObjectNode item(Table.Row row) {
        ObjectNode item = JsonNodeFactory.instance.objectNode();
        for (int i = 0; i < columns.size(); i++) {
            String cell = row.cells().get(i);
            if (numeric.contains(columns.get(i))) {
                cell = numbers.read(cell, row.line(), columns.get(i));
            }
            if (!columns.get(i).isEmpty()) {
                JsonNode value = value(cell, types.get(i));
                if (value != null) {
                    item.set(columns.get(i), value);
                }
            } else if (!cell.isBlank()) {
                throw Problem.invalid(
                        row.line(),
                        null,
                        "column " + (i + 1) + " holds " + Problem.quote(cell) + " but has no name in the header.");
            }
        }
        return item;
    }

    private static boolean isNumber(Set<String> types) {
        return !types.contains("string") && (types.contains("number") || types.contains("integer"));
    }

    /** A cell that isn't of its type stays text, and the schema's check then names it. Null leaves the field out. */
    private static @Nullable JsonNode value(String cell, Set<String> types) {
        if (types.isEmpty() || types.contains("string")) {
            return StringNode.valueOf(cell);
        }
        String text = cell.strip();
        if (text.isEmpty()) {
            return types.contains("null") ? JsonNodeFactory.instance.nullNode() : null;
        }
        // Spreadsheets write TRUE and FALSE.
        return ExactJson.parseOrQuote(
                text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false") ? text.toLowerCase(Locale.ROOT) : text);
    }
}
