package dev.sluice.core.input;

import java.io.Closeable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes rows for a spreadsheet, in which nothing runs as a formula. It is closed only when whole. */
public interface TableExport extends Closeable {
    /** Null is an empty cell, a {@link Number} is a number, a sheet takes a local time as a date, and anything else is text. */
    void row(List<? extends @Nullable Object> cells);
}
