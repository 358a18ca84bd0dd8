package dev.sluice.iot.device.pointlist;

import dev.sluice.core.problem.InputErrors;
import dev.sluice.core.problem.Problem;
import dev.sluice.iot.driver.Fields;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Refuses a header that is unclear, or that has an unknown column which looks as if it changes the values. */
final class HeaderCheck {

    private static final Pattern CHANGES_VALUES = Pattern.compile(
            ".*(scal(e|ing)|fa[ck]tor|multipl|gain|divi[sd]|formul|formel|transform|expression|conversion|coefficient|exponent"
                    + "|resolution|decimals|decimalplaces|slope|intercept|offset|endian|swap|wordorder|byteorder|mask|invert"
                    + "|equation|calculat|ratio(?!n)|verh[äa]e?ltnis|bersetzung|wandler|skalier|teiler|auflösung|bit(no|nr|num|pos|index)|startbit"
                    + "|nodata|sentinel|(invalid|null|error|missing)val|notavail|notimpl).*|nan(val.*)?|sf|[cvp]t|[cvp]t(primary|secondary|rating)|(is|un)?signed");
    private static final Pattern NEUTRAL = Pattern.compile("(?i)|-|n/?a|none|no|false");
    private static final Pattern ONE = Pattern.compile("[x*]?1([.,]0+)?");
    private static final Pattern MULTIPLIES = Pattern.compile(
            ".*(scal(e|ing)$|multipl|gain|divi[sd]|coefficient|resolution|slope|ratio|skalier|teiler|auflösung|fa[ck]tor).*");

    private HeaderCheck() {}

    static void run(Sheet sheet, List<String> columns, Vocabulary vocabulary) {
        var errors = new InputErrors();
        List<String> header = sheet.header();
        String listed = header.stream()
                .filter(name -> !name.isEmpty())
                .map(Problem::quote)
                .collect(Collectors.joining(", "));
        for (String missing : vocabulary.missingFrom(header)) {
            errors.add(
                    sheet.headerLine(),
                    "map",
                    "the file has no column " + Problem.quote(missing) + ". Its columns are " + listed + ".");
        }
        if (!columns.contains("name")) {
            errors.add(
                    sheet.headerLine(),
                    "name",
                    "no column holds the points' names. Say which does, as in map=name:Tag. The file's columns are "
                            + listed + ".");
        }
        for (int i = 0; i < header.size(); i++) {
            String column = columns.get(i);
            String name = header.get(i);
            if (column.isEmpty() && changesValues(sheet, i)) {
                errors.add(
                        sheet.headerLine(),
                        name,
                        "looks as if it changes the values, so it cannot be ignored unasked. Pass map=scale:%s if it multiplies, map=divisor:%1$s if it divides, map=formula:%1$s, map=noData:%1$s, or map=ignore:%1$s."
                                .formatted(name));
            } else if (!column.isEmpty() && !column.equals(Vocabulary.IGNORE) && columns.indexOf(column) < i) {
                errors.add(
                        sheet.headerLine(),
                        name,
                        "and " + Problem.quote(header.get(columns.indexOf(column))) + " are both the " + column
                                + " column. Remove one, or choose with map.");
            } else if (column.equals("offset")
                    && !vocabulary.isMapped(name)
                    && followsAddress(sheet, i, columns.indexOf("address"))) {
                errors.add(
                        sheet.headerLine(),
                        name,
                        "rises with the address, but Sluice would add it to each value. Pass map=ignore:%s, or map=offset:%1$s if that is meant."
                                .formatted(name));
            }
        }
        errors.throwIfAny();
    }

    private static boolean changesValues(Sheet sheet, int index) {
        String key = Fields.key(sheet.header().get(index));
        boolean multiplies = MULTIPLIES.matcher(key).matches();
        return CHANGES_VALUES.matcher(key).matches()
                && sheet.rows().stream()
                        .map(row -> row.cell(index).strip())
                        .anyMatch(cell -> !NEUTRAL.matcher(cell).matches()
                                && !(multiplies && ONE.matcher(cell).matches()));
    }

    /** Many register maps call the address from 0 the offset. */
    private static boolean followsAddress(Sheet sheet, int offset, int address) {
        var differences = new HashSet<Integer>();
        var offsets = new HashSet<Integer>();
        for (Sheet.Row row : address < 0 ? List.<Sheet.Row>of() : sheet.rows()) {
            Fields pair = Fields.of(Map.of("offset", row.cell(offset), "address", row.cell(address)));
            Integer value = pair.integer("offset", 0, 999_999);
            if (value == null) {
                return false;
            }
            offsets.add(value);
            differences.add((pair.integer("address", 0, 999_999, 0) - value) % 10_000);
        }
        return offsets.size() > 1 && differences.size() == 1;
    }
}
