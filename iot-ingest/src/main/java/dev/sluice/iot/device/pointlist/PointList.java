package dev.sluice.iot.device.pointlist;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.input.Decimals;
import dev.sluice.core.input.RowChoices;
import dev.sluice.core.input.Upload;
import dev.sluice.core.problem.Problem;
import dev.sluice.iot.device.PointDefinition;
import dev.sluice.iot.driver.Driver;
import dev.sluice.iot.driver.Fields;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An uploaded list whose columns are understood. It turns the rows of each device into point definitions. */
final class PointList {

    private static final Set<String> NUMBERS =
            Set.of("scale", "offset", "deadband", "min", "max", "divisor", "validMin", "validMax");
    /** A comma that cannot separate thousands. */
    private static final Pattern DECIMAL_COMMA = Pattern.compile("[+-]?(0,\\d+|\\d+,(\\d{1,2}|\\d{4,}))");

    private static final Pattern DECIMAL_POINT = Pattern.compile("[+-]?(0?\\.\\d+|\\d+\\.(\\d{1,2}|\\d{4,}))");

    /** Also a range or a ratio, such as 4-7 or 200:5. */
    private static final Pattern NUMERIC =
            Pattern.compile("0[xX]\\p{XDigit}+|[+\\-\u2212x×*/]?[.,]?\\d[\\d.,]*([eE][+-]?\\d+| ?[-:/] ?\\d+)?");

    private final Sheet sheet;
    private final ImportOptions options;
    private final List<String> columns;
    private final Dialect dialect;
    private final Decimals decimals;
    private final Report report = new Report();
    private final Set<String> used = new HashSet<>();

    PointList(Sheet sheet, Vocabulary vocabulary, ImportOptions options) {
        this.sheet = sheet;
        this.options = options;
        this.columns = vocabulary.columns(sheet.header());
        HeaderCheck.run(sheet, columns, vocabulary);
        Set<String> keys = Vocabulary.keys(sheet.header());
        this.dialect = Dialect.of(keys);
        this.decimals = options.decimals().orElseGet(this::shownDecimals);
        used.addAll(Vocabulary.COMMON);
        used.addAll(Vocabulary.TRANSIENT);
        used.addAll(dialect.columns(keys).values());
        used.remove(Vocabulary.IGNORE);
        sheet.notes().forEach(report::warn);
        sheet.faults()
                .forEach(fault -> report.error(requireNonNullElse(fault.line(), 1L), fault.field(), fault.message()));
    }

    static PointList read(Upload upload, Collection<Driver> drivers, ImportOptions options) throws IOException {
        var vocabulary = new Vocabulary(drivers, options);
        return new PointList(
                Sheet.read(
                        upload,
                        options.charset(),
                        options.sheet(),
                        new RowChoices(options.hiddenRows(), options.totalsRow()),
                        vocabulary::isHeader),
                vocabulary,
                options);
    }

    Report report() {
        return report;
    }

    /** The rows by what their device column says, which is empty where there is none. */
    Map<String, List<Sheet.Row>> byDevice() {
        int device = columns.indexOf("device");
        Map<String, List<Sheet.Row>> rows = sheet.rows().stream()
                .filter(row -> !dialect.isComment(row.cell(0)))
                .collect(Collectors.groupingBy(
                        row -> device < 0 ? "" : row.cell(device).strip(), LinkedHashMap::new, Collectors.toList()));
        String only = options.only();
        if (only == null) {
            return rows;
        }
        List<Sheet.Row> chosen = rows.get(only);
        if (chosen == null) {
            throw Problem.invalid("only", "no row has " + Problem.quote(only) + " in a device column.");
        }
        return Map.of(only, chosen);
    }

    /** What the device column says, in a file that may cover only one device. */
    String onlyDevice() {
        Map<String, List<Sheet.Row>> byDevice = byDevice();
        List<String> named = List.copyOf(byDevice.keySet());
        if (named.size() > 1) {
            throw Problem.invalid(
                    requireNonNull(byDevice.get(named.get(1))).get(0).line(),
                    "device",
                    "the file covers %d devices, such as %s and %s. Send it to POST /point-imports, or pick one with the parameter only."
                            .formatted(named.size(), Problem.quote(named.get(0)), Problem.quote(named.get(1))));
        }
        return named.isEmpty() ? "" : named.get(0);
    }

    /** Throws if any row has a fault. */
    List<PointDefinition> parseAll(@Nullable Driver driver) {
        List<PointDefinition> points = parse(byDevice().getOrDefault(onlyDevice(), List.of()), driver);
        report.throwIfInvalid();
        return points;
    }

    /** The definitions of the valid rows; the faults of the others go to the report. A push device has no driver. */
    List<PointDefinition> parse(List<Sheet.Row> cells, @Nullable Driver driver) {
        if (driver != null) {
            used.addAll(driver.pointColumns());
        }
        Map<String, String> parameters = options.parameters();
        var rows = new ArrayList<ListedRow>();
        cells.forEach(row -> rows.add(new ListedRow(row.line(), new Fields(named(row), parameters, decimals))));
        dialect.translate(rows, report);
        var points = new ArrayList<PointDefinition>();
        var lineOfName = new HashMap<String, Long>();
        for (ListedRow row : rows) {
            if (Boolean.TRUE.equals(options.readOnly())) {
                row.fields().set("writable", "false");
            }
            PointDefinition point = PointColumns.read(row.fields(), driver);
            Long first = point.name().isEmpty() ? null : lineOfName.putIfAbsent(point.name(), row.line());
            if (first != null) {
                row.fields()
                        .reject(
                                "name",
                                Problem.quote(point.name()) + " is also the name on line " + first
                                        + ". Each point needs its own.");
            }
            report.take(row);
            if (row.fields().faults().isEmpty()) {
                points.add(point);
            }
        }
        if (driver != null) {
            driver.review(points.stream()
                            .filter(point -> point.expression().isEmpty())
                            .toList())
                    .forEach(report::warn);
        }
        return points;
    }

    /** The file's columns that played no part in what was parsed. */
    List<String> ignoredColumns() {
        return ignored()
                .mapToObj(sheet.header()::get)
                .filter(name -> !name.isEmpty())
                .toList();
    }

    /** No list of names covers all that can change a value, so any numbers that were passed over unasked get a warning. */
    List<String> warnings() {
        Stream<String> passedOver = ignored()
                .filter(i -> !columns.get(i).equals(Vocabulary.IGNORE))
                .filter(i -> sheet.rows().stream()
                        .anyMatch(row -> NUMERIC.matcher(row.cell(i).strip()).matches()))
                .mapToObj(i -> sheet.header().get(i).isEmpty()
                        ? "number " + (i + 1)
                        : Problem.quote(sheet.header().get(i)))
                .map(name -> "The column " + name
                        + " holds numbers, and is ignored. If they change the values, apply it with map.");
        return Stream.concat(passedOver, report.warnings().stream()).toList();
    }

    private IntStream ignored() {
        return IntStream.range(0, columns.size()).filter(i -> !used.contains(columns.get(i)));
    }

    private Map<String, String> named(Sheet.Row row) {
        var named = new HashMap<String, String>();
        for (int i = 0; i < columns.size(); i++) {
            named.put(columns.get(i), row.cell(i));
        }
        return named;
    }

    /** Numbers with one meaning show how the list writes those with two. */
    private Decimals shownDecimals() {
        if (sheet.decimals() == Decimals.POINT) {
            return Decimals.POINT;
        }
        if (shows(DECIMAL_COMMA)) {
            return Decimals.COMMA_LIKELY;
        }
        return shows(DECIMAL_POINT) ? Decimals.UNSTATED : sheet.decimals();
    }

    private boolean shows(Pattern number) {
        return IntStream.range(0, columns.size())
                .filter(i -> NUMBERS.contains(columns.get(i)))
                .anyMatch(i -> sheet.rows().stream()
                        .anyMatch(row -> number.matcher(row.cell(i).strip()).matches()));
    }
}
