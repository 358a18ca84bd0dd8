package dev.sluice.iot.device.pointlist;

import dev.sluice.core.budget.RequestMemory;
import dev.sluice.core.input.CsvExport;
import dev.sluice.core.input.Decimals;
import dev.sluice.core.input.JsonRecords;
import dev.sluice.core.input.RowChoices;
import dev.sluice.core.input.Rows;
import dev.sluice.core.input.Table;
import dev.sluice.core.input.TableRow;
import dev.sluice.core.input.Upload;
import dev.sluice.core.input.Workbook;
import dev.sluice.core.problem.InputError;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.TextSize;
import java.io.IOException;
import java.io.PushbackReader;
import java.io.Reader;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A list as text cells under a header, whatever form it came in.
 *
 * @param decimals what the form alone says about numbers
 * @param faults the rows that could not be read
 * @param notes warnings about the form
 */
record Sheet(
        List<String> header,
        long headerLine,
        List<Sheet.Row> rows,
        Decimals decimals,
        List<InputError> faults,
        List<String> notes) {

    static final int MAX_ROWS = 100_000;
    static final int MAX_BYTES = 16 << 20;

    static final int MAX_ROW_CHARS = 1 << 16;
    private static final int MAX_COLUMNS = 100;

    /** Its cells may end before the header does. */
    record Row(long line, List<String> cells) {
        /** Counts the point, and its place in the reply, that the row will become. */
        static Row held(long line, List<String> cells) {
            RequestMemory.hold(600
                    + cells.stream()
                            .mapToLong(cell -> cell.isEmpty() ? 4 : 60 + TextSize.bytesOf(cell))
                            .sum());
            return new Row(line, cells);
        }

        String cell(int index) {
            return index < cells.size() ? cells.get(index) : "";
        }
    }

    static Sheet read(
            Upload upload,
            @Nullable String charset,
            @Nullable String sheet,
            RowChoices choices,
            Predicate<List<String>> isHeader)
            throws IOException {
        if (upload.isYaml()) {
            return HomeAssistant.read(whole(upload.reader(charset, UnaryOperator.identity())));
        }
        Upload.Format format = upload.format();
        if (format == Upload.Format.WORKBOOK) {
            try (Workbook workbook = upload.workbook(UnaryOperator.identity())) {
                return of(workbook.rowsUnder(sheet, choices, isHeader), choices);
            }
        }
        Reader reader = upload.reader(charset, UnaryOperator.identity());
        if (format == Upload.Format.TABLE) {
            return ofTable(whole(reader), choices, isHeader);
        }
        var pushback = new PushbackReader(reader);
        int first = pushback.read();
        if (first < 0) {
            throw Problem.invalid(1, null, "the body is empty. To remove every point, send [].");
        }
        pushback.unread(first);
        var json = new JsonRecords(pushback, true, MAX_ROW_CHARS);
        var objects = new ObjectRows();
        while (json.next()) {
            objects.add(json.line(), json.tree());
        }
        return objects.sheet(List.of());
    }

    static Sheet of(List<JsonNode> objects) {
        var rows = new ObjectRows();
        objects.forEach(object -> rows.add(1, object));
        return rows.sheet(List.of());
    }

    private static String whole(Reader reader) throws IOException {
        var text = new StringBuilder();
        char[] buffer = new char[8192];
        for (int count = reader.read(buffer); count >= 0; count = reader.read(buffer)) {
            RequestMemory.hold(2L * count);
            text.append(buffer, 0, count);
        }
        return text.toString();
    }

    private static Sheet ofTable(String text, RowChoices choices, Predicate<List<String>> isHeader) {
        // With no header that we know, the likeliest one lets the error list the file's columns.
        return of(
                Table.open(new StringReader(text), MAX_ROW_CHARS, isHeader)
                        .orElseGet(() -> Table.open(new StringReader(text), MAX_ROW_CHARS)),
                choices);
    }

    private static Sheet of(Rows table, RowChoices choices) {
        checkSize(0, table.header().stream().filter(name -> !name.isEmpty()).count());
        var rows = new ArrayList<Row>();
        var faults = new ArrayList<InputError>();
        try {
            choices.forEachRow(table, Sheet::saysMoreThanNumbers, row -> {
                if (row.fault() == null) {
                    rows.add(Row.held(row.line(), cellsOf(row)));
                } else {
                    faults.add(row.fault());
                }
                long count = (long) rows.size() + faults.size();
                checkSize(Math.max(count, count * table.header().size() / 40), 0);
            });
        } catch (Problem problem) {
            if (problem.errors().isEmpty()) {
                throw problem;
            }
            faults.addAll(problem.errors());
        }
        if (rows.isEmpty() && faults.isEmpty()) {
            // Most likely an export that failed, which must not stop a device from being read.
            throw Problem.invalid(
                    table.headerLine(), null, "there are no rows below the header. To remove every point, use DELETE.");
        }
        return new Sheet(table.header(), table.headerLine(), rows, table.suggestedDecimals(), faults, List.of());
    }

    /** Meters have points named "total". Their rows give a type or a unit, where a sum has only its label and numbers. */
    private static boolean saysMoreThanNumbers(TableRow row) {
        return row.cells().stream()
                        .filter(cell -> cell.chars().anyMatch(Character::isLetter))
                        .count()
                > 1;
    }

    /** A workbook's 1.125 becomes 1.1250, which no decimal mark can make thousands of. */
    private static List<String> cellsOf(TableRow row) {
        List<String> cells =
                new ArrayList<>(row.cells().stream().map(CsvExport::unguard).toList());
        row.numbers().stream()
                .filter(place -> Decimals.mayGroupThousands(cells.get(place)))
                .forEach(place -> cells.set(place, cells.get(place) + "0"));
        return cells;
    }

    static void checkSize(long rows, long columns) {
        if (rows > MAX_ROWS || columns > MAX_COLUMNS) {
            throw Problem.tooLarge("A point list has at most %d rows, %d columns and %d cells. Split the file."
                    .formatted(MAX_ROWS, MAX_COLUMNS, MAX_ROWS * 40));
        }
    }
}
