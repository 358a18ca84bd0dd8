package dev.sluice.core.input;

import de.siegmar.fastcsv.reader.CsvReader;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The separator and the header's line, as the start of a file shows them.
 *
 * @param width how many cells the header has
 * @param agreeing how many rows of the sample have that many
 */
record TableLayout(char separator, long headerLine, int width, long agreeing) {
    private static final String SEPARATORS = ",;\t|";
    private static final Pattern EXCEL_HINT = Pattern.compile("(?i)\"?sep=(.)\"?\\R");

    /** Prefers the separator under which most rows agree with a header of several columns. */
    static Optional<TableLayout> of(String sample, @Nullable Predicate<List<String>> isHeader) {
        Matcher hint = EXCEL_HINT.matcher(sample);
        boolean hinted = hint.lookingAt() && SEPARATORS.contains(hint.group(1));
        return (hinted ? hint.group(1) : SEPARATORS)
                .chars()
                .mapToObj(separator -> under((char) separator, sample, hinted ? 1 : 0, isHeader))
                .flatMap(Optional::stream)
                .max(Comparator.<TableLayout, Boolean>comparing(layout -> layout.width() > 1)
                        .thenComparingLong(layout -> layout.width() > 1 ? layout.agreeing() : 0)
                        .thenComparingInt(TableLayout::width)
                        // Commas that fit as well as another separator does are decimal commas.
                        .thenComparing(layout -> layout.width() > 1 && layout.separator() != ','));
    }

    private static Optional<TableLayout> under(
            char separator, String sample, int skip, @Nullable Predicate<List<String>> isHeader) {
        List<Table.Row> rows = CsvReader.builder()
                .fieldSeparator(separator)
                .skipEmptyLines(false)
                .allowExtraFields(true)
                .allowMissingFields(true)
                .allowExtraCharsAfterClosingQuote(true)
                .ofCsvRecord(sample)
                .stream()
                .skip(skip)
                .map(record -> new Table.Row(record.getStartingLineNumber(), record.getFields()))
                .toList();
        for (int i = 0; i < rows.size(); i++) {
            Table.Row row = rows.get(i);
            List<Table.Row> below = rows.subList(i + 1, rows.size());
            if (row.filled() > 0 && (isHeader != null ? isHeader.test(row.stripped()) : !isTitle(row, below))) {
                int width = row.cells().size();
                long agreeing = below.stream()
                        .filter(other -> other.cells().size() == width)
                        .count();
                return Optional.of(new TableLayout(separator, row.line(), width, agreeing));
            }
        }
        return Optional.empty();
    }

    /**
     * A lone cell above a wider table is a title where a spreadsheet padded it or a blank row sets it apart. Otherwise
     * it could be the header of one column whose values hold commas, and taking it for a title would lose a row.
     */
    private static boolean isTitle(Table.Row row, List<Table.Row> below) {
        if (row.filled() != 1) {
            return false;
        }
        List<Table.Row> leading =
                below.stream().takeWhile(other -> other.filled() < 2).toList();
        long wide = below.stream().filter(other -> other.filled() > 1).count();
        long narrow = leading.stream().filter(other -> other.filled() == 1).count();
        boolean setApart = row.cells().size() > 1 || leading.stream().anyMatch(other -> other.filled() == 0);
        return setApart && wide > 1 && narrow < 5;
    }
}
