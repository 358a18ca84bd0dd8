package dev.sluice.iot.history.backfill;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.input.ColumnMap;
import dev.sluice.core.input.Rows;
import dev.sluice.core.input.TableRow;
import dev.sluice.core.problem.Problem;
import dev.sluice.iot.driver.Fields;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** What the columns of a table of values hold. It has a row for each value, or a row for each time and a column for each point. */
final class ValueColumns {
    static final String AT = "at";
    static final String DEVICE = "device";
    static final String POINT = "point";
    static final String VALUE = "value";
    static final String QUALITY = "quality";
    static final String REASON = "reason";
    static final String UNIT = "unit";

    private static final String DATE = "date";
    private static final String TIME = "time";
    private static final Set<String> OF_ANY_TABLE = Set.of(AT, DATE, TIME, DEVICE, POINT, VALUE);
    private static final Set<String> OF_A_VALUE = Set.of(QUALITY, REASON, UNIT);
    private static final Map<String, String> ALIASES =
            Map.of("timestamp", AT, "datetime", AT, "zeitstempel", AT, "datum", DATE, "zeit", TIME, "uhrzeit", TIME);

    private final Map<String, Integer> places = new HashMap<>();
    private final Map<Integer, String> points = new TreeMap<>();
    private final List<Integer> unnamed = new ArrayList<>();

    ValueColumns(Rows table, List<Map.Entry<String, String>> mapping) {
        List<String> header = table.header();
        mapping.stream()
                .map(Map.Entry::getValue)
                .filter(column -> header.stream().noneMatch(name -> ColumnMap.names(column, name)))
                .findFirst()
                .ifPresent(column -> {
                    throw Problem.invalid("map", "the file has no column " + Problem.quote(column) + ".");
                });
        List<String> names = header.stream().map(name -> mapped(name, mapping)).toList();
        boolean rowForEachValue = names.stream().map(ValueColumns::roleOf).anyMatch(POINT::equals);
        for (int place = 0; place < names.size(); place++) {
            String name = names.get(place);
            String role = roleOf(name);
            if (OF_ANY_TABLE.contains(role) || (rowForEachValue && OF_A_VALUE.contains(role))) {
                refuseIf(places.put(role, place) != null, table, "two columns are " + role + ". Remove one.");
            } else if (name.isEmpty()) {
                unnamed.add(place);
            } else if (!name.equals(ColumnMap.IGNORE)) {
                refuseIf(
                        rowForEachValue,
                        table,
                        "Sluice has no use for the column " + Problem.quote(name) + ". Remove it, or pass map=ignore:"
                                + name + ".");
                refuseIf(points.containsValue(name), table, "two columns are " + Problem.quote(name) + ". Remove one.");
                points.put(place, name);
            }
        }
        refuseIf(
                has(AT) == (has(DATE) || has(TIME)),
                table,
                "one column must hold the times. Call it at, or pass map=at:YourColumn.");
        refuseIf(
                has(POINT) != has(VALUE),
                table,
                "a column point and a column value go together. Otherwise name each column after its point.");
    }

    static boolean isExpected(String header, List<Map.Entry<String, String>> mapping) {
        return OF_ANY_TABLE.contains(roleOf(mapped(header, mapping)));
    }

    boolean has(String role) {
        return places.containsKey(role);
    }

    int placeOf(String role) {
        return requireNonNull(places.get(role));
    }

    /** Empty where the table has no such column. */
    String cell(TableRow row, String role) {
        Integer place = places.get(role);
        return place == null ? "" : row.cells().get(place).strip();
    }

    String time(TableRow row) {
        return has(AT) ? cell(row, AT) : (cell(row, DATE) + " " + cell(row, TIME)).strip();
    }

    /** By place. */
    Map<Integer, String> points() {
        return points;
    }

    boolean hasUnnamedValue(TableRow row) {
        return !unnamed.isEmpty()
                && unnamed.stream().anyMatch(place -> !row.cells().get(place).isBlank());
    }

    private static String mapped(String header, List<Map.Entry<String, String>> mapping) {
        return mapping.stream()
                .filter(pair -> ColumnMap.names(pair.getValue(), header))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(header);
    }

    private static String roleOf(String name) {
        return ALIASES.getOrDefault(Fields.key(name), Fields.key(name));
    }

    private static void refuseIf(boolean wrong, Rows table, String message) {
        if (wrong) {
            throw Problem.invalid(table.headerLine(), null, message);
        }
    }
}
