package dev.sluice.iot.device.pointlist;

import dev.sluice.core.problem.Problem;
import dev.sluice.iot.driver.Fields;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The registry files of VOLTTRON's modbus, modbus_tk and bacnet drivers. */
final class Volttron implements Dialect {

    private static final Pattern STRUCT = Pattern.compile("([<>!]?)([hHiIlLqQfd])");
    private static final Pattern STRING = Pattern.compile("(?i)string\\[(\\d{1,3})]");
    private static final Pattern TRANSFORM = Pattern.compile("(\\w+)\\((.*)\\)");
    static final Map<String, String> STRUCT_TYPES = Map.of(
            "h", "int16", "H", "uint16", "i", "int32", "I", "uint32", "l", "int32", "L", "uint32", "q", "int64", "Q",
            "uint64", "f", "float32", "d", "float64");
    private static final Map<String, String> TABLES = Map.of(
            "analogoutputholdingregisters",
            "holding",
            "analoginputregisters",
            "input",
            "discreteoutputcoils",
            "coil",
            "discreteinputcontacts",
            "discrete");

    private static final Map<String, String> WORDS_REVERSED =
            Map.of("ABCD", "CDAB", "CDAB", "ABCD", "BADC", "DCBA", "DCBA", "BADC");

    @Override
    public boolean recognises(Set<String> keys) {
        return keys.contains("volttronpointname")
                || keys.containsAll(Set.of("registername", "address", "type", "writable"));
    }

    @Override
    public Map<String, String> columns(Set<String> keys) {
        var columns = new HashMap<>(Map.of(
                "volttronpointname",
                "name",
                "pointaddress",
                "address",
                "modbusregister",
                "format",
                "mixedendian",
                "mixedEndian",
                "mixed",
                "mixedEndian",
                "transform",
                "transform",
                "bacnetobjecttype",
                "objectType",
                "index",
                "instance",
                "covflag",
                "cov"));
        columns.put("registername", keys.contains("volttronpointname") ? "registerName" : "name");
        return columns;
    }

    @Override
    public boolean isComment(String firstCell) {
        return firstCell.startsWith("#");
    }

    @Override
    public void translate(List<ListedRow> rows, Report report) {
        Map<String, Fields> byName = new HashMap<>();
        rows.forEach(row ->
                byName.put(row.fields().text("registerName", row.fields().text("name", "")), row.fields()));
        for (ListedRow row : rows) {
            if (!row.fields().has("objectType")) {
                translateType(row.fields());
                translateTable(row.fields());
            }
            translateTransform(row.fields(), byName);
        }
    }

    private static void translateType(Fields row) {
        String type = row.text("type", classicFormat(row));
        row.set("type", type);
        Matcher struct = STRUCT.matcher(type);
        Matcher string = STRING.matcher(type);
        if (string.matches()) {
            row.set("type", "string");
            row.set("length", String.valueOf((Integer.parseInt(string.group(1)) + 1) / 2));
            return;
        }
        String endian = struct.matches() ? struct.group(1) : "";
        if (struct.matches()) {
            row.set("type", STRUCT_TYPES.get(struct.group(2)));
        }
        if (endian.isEmpty() && !row.has("mixedEndian")) {
            return;
        }
        // Mixed Endian reverses the registers. The order within one is the format's, or else the device's setting.
        String stated = String.valueOf(row.parameter("byteOrder"));
        boolean little = endian.isEmpty() ? stated.matches("(?i)DCBA|BADC") : endian.equals("<");
        boolean mixed = row.flag("mixedEndian", false);
        if (!row.text("type", "").equalsIgnoreCase("bool")) {
            row.set("byteOrder", little ? (mixed ? "BADC" : "DCBA") : (mixed ? "CDAB" : "ABCD"));
        }
        if (endian.isEmpty() && row.parameter("byteOrder") == null) {
            row.warn(
                    "Byte orders follow Mixed Endian: CDAB where it is true, else ABCD. If the device's VOLTTRON configuration says endian: little, pass byteOrder=DCBA.");
        }
    }

    /** The classic driver hands the format to Python as it is, where no prefix means the machine's own order and sizes. */
    private static String classicFormat(Fields row) {
        String format = row.text("format", "");
        if (format.matches("[lL]")) {
            row.reject(
                    "type",
                    Problem.quote(format)
                            + " has 32 or 64 bits, depending on the machine that ran VOLTTRON. Write <i, <I, <q or <Q.");
        } else if (format.matches("[hHiIqQfd]")) {
            row.warn(
                    "A format with no prefix, such as H, is read little-endian, as VOLTTRON reads it on x86 and ARM. If the device is big-endian, write >H.");
        }
        return format.matches("[hHiIlLqQfd]") ? "<" + format : format;
    }

    private static void translateTable(Fields row) {
        String table = row.text("table");
        if (table != null) {
            row.set("table", TABLES.getOrDefault(Fields.key(table), table));
        } else if (row.parameter("table") == null
                && row.has("writable")
                && !"modicon".equalsIgnoreCase(row.parameter("addressing"))) {
            boolean bit = row.text("type", "").equalsIgnoreCase("bool");
            row.set("table", row.flag("writable", false) ? (bit ? "coil" : "holding") : (bit ? "discrete" : "input"));
            row.warn(
                    "Rows with no table are read as VOLTTRON reads them: writable ones from holding registers or coils, "
                            + "the others from input registers or discrete inputs. Pass table to choose one for all.");
        }
    }

    private static void translateTransform(Fields row, Map<String, Fields> byName) {
        String transform = row.text("transform");
        if (transform == null) {
            return;
        }
        Matcher call = TRANSFORM.matcher(transform);
        String function = call.matches() ? call.group(1) : "";
        String argument = call.matches() ? call.group(2).strip() : "";
        Fields factor = byName.get(argument);
        boolean wholeScale = function.equals("scale_int")
                && argument.matches("\\d+(\\.0*)?")
                && row.text("type", "").contains("int");
        if (function.equals("scale") || wholeScale) {
            row.set("formula", "x * (" + argument + ")");
        } else if (function.equals("scale_reg_pow_10")
                && factor != null
                && factor.has("address")
                && !factor.has("transform")) {
            row.set("scaleFactorAddress", factor.text("address"));
        } else if (function.equals("mod10k")
                && argument.matches("True|False")
                && row.text("type", "").equals("uint32")) {
            row.set("type", "mod10k32");
            if (argument.equals("True")) {
                row.inherit("byteOrder");
                row.set(
                        "byteOrder",
                        WORDS_REVERSED.get(row.text("byteOrder", "").toUpperCase(Locale.ROOT)));
            }
        } else {
            row.reject(
                    "transform",
                    Problem.quote(transform)
                            + " cannot be applied. Sluice takes scale(n), mod10k of a uint32, and scale_reg_pow_10 of a plain register in the list. Remove the row, or clear the transform to take the raw value.");
        }
    }
}
