package dev.sluice.core.input;

import java.util.List;
import java.util.function.Consumer;

/** The rows of a CSV file or of a workbook's sheet, which can be read once. */
public interface Rows extends AutoCloseable {
    /** The trimmed column names. Some may be empty or repeated. */
    List<String> header();

    long headerLine();

    /** A workbook gives a comma. */
    char separator();

    /** What the kind of file says about numbers that are written as text. */
    Decimals suggestedDecimals();

    /** Whether each separator has a space after it, which then belongs to no value. */
    default boolean isPadded() {
        return false;
    }

    /** Gives each row that isn't blank, those with a fault too. It throws a {@link Problem} where the file can't be read on. */
    void forEachRow(Consumer<TableRow> rows);

    @Override
    default void close() {}
}
