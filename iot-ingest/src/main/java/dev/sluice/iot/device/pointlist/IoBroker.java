package dev.sluice.iot.device.pointlist;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.problem.Problem;
import dev.sluice.iot.driver.Fields;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The register tables that ioBroker's Modbus adapter exports. Their types carry the byte order. */
final class IoBroker implements Dialect {

    private static final Pattern TYPE = Pattern.compile("(?i)(u?int(?:16|32|64)|float|double|string)(be|le|sw|sb)?");
    private static final Pattern HALF_REGISTER = Pattern.compile("(?i)(u?int8)(be|le)");
    private static final Map<String, String> ORDERS = Map.of("be", "ABCD", "le", "DCBA", "sw", "CDAB", "sb", "BADC");

    @Override
    public boolean recognises(Set<String> keys) {
        return keys.contains("address")
                && keys.contains("role")
                && (keys.contains("factor") || keys.contains("formula") || keys.contains("wp"));
    }

    @Override
    public Map<String, String> columns(Set<String> keys) {
        return Map.of("len", "length", "factor", "scale", "deviceid", "device", "isscale", Vocabulary.IGNORE);
    }

    @Override
    public void translate(List<ListedRow> rows, Report report) {
        Map<String, Fields> byAddress = new HashMap<>();
        rows.forEach(row -> byAddress.put(row.fields().text("address", ""), row.fields()));
        Set<String> names = new HashSet<>();
        for (ListedRow row : rows) {
            Fields fields = row.fields();
            translateType(fields);
            Formula.parse(fields.text("formula", ""))
                    .map(Formula::scaleFactorAddress)
                    .map(byAddress::get)
                    .filter(IoBroker::isAltered)
                    .ifPresent(factor -> fields.reject(
                            "formula", "uses a scale factor that has a factor, offset or formula of its own."));
            // ioBroker tells points apart by address, so their names may repeat or be absent.
            String name = fields.text("name", "");
            if (name.isEmpty() || !names.add(name)) {
                fields.set("name", name + " " + fields.text("address", ""));
                report.warn(
                        row.line(),
                        "the name is empty or taken, so this point is called " + Problem.quote(fields.text("name"))
                                + ".");
            }
        }
    }

    private static void translateType(Fields row) {
        Matcher half = HALF_REGISTER.matcher(row.text("type", ""));
        if (half.matches()) {
            row.set("type", half.group(1));
            row.set("byteOrder", half.group(2).equalsIgnoreCase("be") ? "ABCD" : "BADC");
            row.set("length", null);
        }
        Matcher type = TYPE.matcher(row.text("type", ""));
        if (type.matches()) {
            row.set("type", type.group(1));
            if (type.group(2) != null) {
                row.set("byteOrder", ORDERS.get(type.group(2).toLowerCase(Locale.ROOT)));
            }
            if (!type.group(1).equalsIgnoreCase("string")) {
                // The adapter goes by the type alone, and tables often carry a stale length.
                row.set("length", null);
            }
        }
    }

    private static boolean isAltered(Fields factor) {
        return factor.has("formula")
                || requireNonNullElse(factor.decimal("scale"), BigDecimal.ONE).compareTo(BigDecimal.ONE) != 0
                || requireNonNullElse(factor.decimal("offset"), BigDecimal.ZERO).signum() != 0;
    }
}
