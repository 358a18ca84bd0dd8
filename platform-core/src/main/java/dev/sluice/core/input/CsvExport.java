package dev.sluice.core.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.writer.CsvWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.io.ByteOrderMark;
import org.jspecify.annotations.Nullable;

/** Writes CSV that a spreadsheet opens without running anything. */
public final class CsvExport implements TableExport {
    private static final Pattern FORMULA = Pattern.compile("'*(\\s*[=+@-]|[\t\r])");

    private final CsvWriter csv;
    private final char decimalMark;

    public CsvExport(OutputStream out, List<String> header) {
        this(out, ',', '.');
        row(header);
    }

    private CsvExport(OutputStream out, char separator, char decimalMark) {
        csv = CsvWriter.builder().fieldSeparator(separator).build(out, UTF_8);
        this.decimalMark = decimalMark;
    }

    /** With the byte order mark by which Excel knows UTF-8. The header is its first row. */
    public static CsvExport forExcel(OutputStream out, char separator, char decimalMark) throws IOException {
        out.write(ByteOrderMark.UTF_8.getBytes());
        return new CsvExport(out, separator, decimalMark);
    }

    /** Text that looks like a formula gets an apostrophe. */
    @Override
    public void row(List<? extends @Nullable Object> cells) {
        csv.writeRecord(cells.stream().map(this::cell).toList());
    }

    /** Undoes the apostrophe, for a file that was exported and comes back. */
    public static String unguard(String cell) {
        return cell.startsWith("'") && FORMULA.matcher(cell).lookingAt() ? cell.substring(1) : cell;
    }

    static String guard(String text) {
        return FORMULA.matcher(text).lookingAt() ? "'" + text : text;
    }

    private String cell(@Nullable Object value) {
        String text = value == null ? "" : value.toString();
        return value instanceof Number ? text.replace('.', decimalMark) : guard(text);
    }

    @Override
    public void close() throws IOException {
        csv.close();
    }
}
