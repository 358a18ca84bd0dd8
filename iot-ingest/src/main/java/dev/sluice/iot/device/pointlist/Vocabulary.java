package dev.sluice.iot.device.pointlist;

import dev.sluice.core.input.ColumnMap;
import dev.sluice.core.problem.Problem;
import dev.sluice.iot.device.PointDefinition;
import dev.sluice.iot.driver.Driver;
import dev.sluice.iot.driver.Fields;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The names by which a file's columns are known: Sluice's own, a dialect's, and those of the request's mapping. */
final class Vocabulary {

    static final List<String> COMMON = List.of(
            "name",
            "unit",
            "scale",
            "offset",
            "deadband",
            "writable",
            "min",
            "max",
            "noData",
            "validMin",
            "validMax",
            "pollInterval",
            "counter",
            "wrapsAt",
            "states",
            "description",
            PointDefinition.EXPRESSION);
    /** Columns that an import works into the others. */
    static final List<String> TRANSIENT = List.of("device", "formula", "divisor");

    static final String IGNORE = ColumnMap.IGNORE;

    private static final Map<String, String> ALIASES = Map.ofEntries(
            Map.entry("units", "unit"),
            Map.entry("datatype", "type"),
            Map.entry("writeable", "writable"),
            Map.entry("deviceid", "device"),
            Map.entry("unitid", "device"),
            Map.entry("slave", "device"),
            Map.entry("slaveid", "device"),
            Map.entry("deviceinstance", "device"),
            Map.entry("nan", "noData"),
            Map.entry("nanvalue", "noData"),
            Map.entry("nodatavalue", "noData"));

    private final Map<String, String> own = new HashMap<>();
    private final Map<String, String> mapped = new LinkedHashMap<>();

    Vocabulary(Collection<Driver> drivers, ImportOptions options) {
        Stream.of(
                        COMMON.stream(),
                        TRANSIENT.stream(),
                        drivers.stream().flatMap(driver -> driver.pointColumns().stream()))
                .flatMap(columns -> columns)
                .forEach(column -> own.put(Fields.key(column), column));
        for (Map.Entry<String, String> pair : options.mapping()) {
            String column = pair.getKey().equalsIgnoreCase(IGNORE) ? IGNORE : own.get(Fields.key(pair.getKey()));
            if (column == null) {
                throw Problem.invalid(
                        "map",
                        "%s is not one of Sluice's columns, which come first in each pair: %s, or ignore."
                                .formatted(
                                        Problem.quote(pair.getKey()), String.join(", ", new TreeSet<>(own.values()))));
            }
            mapped.put(Fields.key(pair.getValue()), column);
        }
    }

    static Set<String> keys(List<String> header) {
        return header.stream().map(Fields::key).collect(Collectors.toSet());
    }

    /** A header has a name column and another that we know, which sets it apart from a title. */
    boolean isHeader(List<String> cells) {
        List<String> columns =
                columns(cells).stream().filter(column -> !column.isEmpty()).toList();
        return columns.contains("name") && (columns.size() > 1 || cells.size() == 1);
    }

    /** Sluice's column for each cell of a header: empty where it is unknown, and {@link #IGNORE} where so mapped. */
    List<String> columns(List<String> header) {
        Set<String> keys = keys(header);
        Map<String, String> dialect = Dialect.of(keys).columns(keys);
        return header.stream()
                .map(Fields::key)
                .map(key -> {
                    String column = mapped.get(key);
                    if (column != null) {
                        return column;
                    }
                    column = dialect.getOrDefault(key, own.getOrDefault(key, ""));
                    if (column.isEmpty() && ALIASES.containsKey(key) && !keys.contains(Fields.key(ALIASES.get(key)))) {
                        column = ALIASES.getOrDefault(key, "");
                    }
                    return mapped.containsValue(column) ? IGNORE : column;
                })
                .toList();
    }

    boolean isMapped(String headerCell) {
        return mapped.containsKey(Fields.key(headerCell));
    }

    List<String> missingFrom(List<String> header) {
        return mapped.keySet().stream()
                .filter(key -> !keys(header).contains(key))
                .toList();
    }
}
