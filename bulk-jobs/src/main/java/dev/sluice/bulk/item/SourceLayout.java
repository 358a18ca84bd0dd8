package dev.sluice.bulk.item;

import java.util.List;

/** How an uploaded table was laid out, so that its results can look the same. */
public record SourceLayout(List<Column> columns, char separator, char decimalMark) {
    /** What the results add after the upload's own columns, and an upload ignores. */
    public static final List<String> ADDED = List.of("sluice_line", "sluice_status", "sluice_error");

    /** A column's name in the file, and the field of the items that it became. */
    public record Column(String header, String field) {}
}
