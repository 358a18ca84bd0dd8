package dev.sluice.iot.device.pointlist;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.problem.Problem;
import dev.sluice.iot.driver.Fields;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Rewrites one Home Assistant sensor in Sluice's columns. Keys that have no counterpart stay, as ignored columns. */
final class HomeAssistantSensor {

    private static final Map<String, String> RENAMED = Map.of(
            "unit_of_measurement",
            "unit",
            "nan_value",
            "noData",
            "min_value",
            "validMin",
            "max_value",
            "validMax",
            "input_type",
            "table",
            "register_type",
            "table",
            "data_type",
            "type",
            "count",
            "length");
    private static final Map<String, String> ORDERS =
            Map.of("none", "ABCD", "byte", "BADC", "word", "CDAB", "word_byte", "DCBA");
    private static final Pattern WIDTH = Pattern.compile("\\D+(16|32|64)");
    private static final int MOST_FOLLOWERS = 2000;

    private final long line;
    private final Map<String, String> columns = new LinkedHashMap<>();
    private final ObjectRows rows;
    private final Consumer<String> warning;

    HomeAssistantSensor(long line, Map<String, String> keys, ObjectRows rows, Consumer<String> warning) {
        this.line = line;
        this.rows = rows;
        this.warning = warning;
        keys.forEach((key, value) -> columns.put(RENAMED.getOrDefault(key, key), value));
    }

    void addRows(boolean binary) {
        columns.put("addressing", "wire");
        columns.putIfAbsent("table", binary ? "coil" : "holding");
        boolean register = columns.getOrDefault("table", "").matches("holding|input");
        if (binary && register) {
            columns.put("bit", "0");
        } else if (register) {
            translateType();
        }
        String seconds = columns.remove("scan_interval");
        if (seconds != null && !seconds.equals("0")) {
            columns.put("pollInterval", seconds + "s");
        }
        if (columns.containsKey("validMin") || columns.containsKey("validMax")) {
            warning.accept("Home Assistant clamps a value to min_value and max_value. Sluice marks it bad instead.");
        }
        addWithFollowers();
    }

    private void translateType() {
        columns.putIfAbsent("type", "int16");
        String structure = columns.remove("structure");
        if (structure != null) {
            String type = structure.matches("[>!].") ? Volttron.STRUCT_TYPES.get(structure.substring(1)) : null;
            if (type == null) {
                rows.fault(
                        line,
                        "structure",
                        Problem.quote(structure)
                                + " is not one big-endian number. Give each value an entry with a data_type.");
            }
            columns.put("type", requireNonNullElse(type, "int16"));
        }
        String count = columns.getOrDefault("length", "1");
        if (columns.getOrDefault("type", "").matches("u?int|float") && count.matches("[124]")) {
            columns.merge("type", Integer.toString(16 * Integer.parseInt(count)), String::concat);
        }
        String swap = requireNonNullElse(columns.remove("swap"), "none");
        if (Fields.of(Map.of("flag", requireNonNullElse(columns.remove("reverse_order"), "")))
                .flag("flag", false)) {
            swap = "word";
        }
        columns.put("byteOrder", ORDERS.getOrDefault(swap, swap));
    }

    /** A virtual_count stands for so many more sensors at the next addresses. */
    private void addWithFollowers() {
        Optional.ofNullable(columns.remove("slave_count")).ifPresent(count -> columns.put("virtual_count", count));
        Fields fields = Fields.of(columns);
        int followers = fields.integer("virtual_count", 0, MOST_FOLLOWERS, 0);
        int address = fields.integer("address", 0, 65_535, 0);
        if (!fields.faults().isEmpty()) {
            fields.faults().forEach(fault -> rows.fault(line, String.valueOf(fault.field()), fault.message()));
            return;
        }
        columns.remove("virtual_count");
        Matcher width = WIDTH.matcher(fields.text("type", ""));
        int step = width.matches() ? Integer.parseInt(width.group(1)) / 16 : fields.integer("length", 1, 125, 1);
        for (int i = 0; i <= followers; i++) {
            ObjectNode row = JsonNodeFactory.instance.objectNode();
            columns.forEach(row::put);
            if (i > 0) {
                row.put("name", fields.text("name", "") + " " + i).put("address", address + i * step);
            }
            rows.add(line, row);
        }
    }
}
