package dev.sluice.core.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.writer.CsvWriter;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes CSV that a spreadsheet opens without running anything. */
public final class CsvExport implements Closeable {
    private static final Pattern FORMULA = Pattern.compile("'*(\\s*[=+@-]|[\t\r])");

    private final CsvWriter csv;

    public CsvExport(OutputStream out, List<String> header) {
        csv = CsvWriter.builder().build(out, UTF_8);
        row(header);
    }

    /** Null is an empty cell. Numbers are written as they are, and text that looks like a formula gets an apostrophe. */
    public void row(List<? extends @Nullable Object> cells) {
        csv.writeRecord(cells.stream().map(CsvExport::cell).toList());
    }

    /** Undoes the apostrophe, for a file that was exported and comes back. */
    public static String unguard(String cell) {
        return cell.startsWith("'") && FORMULA.matcher(cell).lookingAt() ? cell.substring(1) : cell;
    }

    private static String cell(@Nullable Object value) {
        String text = value == null ? "" : value.toString();
        return !(value instanceof Number) && FORMULA.matcher(text).lookingAt() ? "'" + text : text;
    }

    @Override
    public void close() throws IOException {
        csv.close();
    }
}
