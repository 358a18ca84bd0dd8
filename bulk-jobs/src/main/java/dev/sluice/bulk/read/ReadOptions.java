package dev.sluice.bulk.read;

import dev.sluice.core.input.ColumnMap;
import dev.sluice.core.input.DateOrder;
import dev.sluice.core.input.Decimals;
import dev.sluice.core.input.RowChoices;
import dev.sluice.core.wire.WireNames;
import io.swagger.v3.oas.annotations.Parameter;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The query parameters that say how to read an upload. */
public record ReadOptions(
        @Parameter(description = "Such as windows-1252; the default is UTF-8") @Nullable
        String charset,

        @Parameter(description = "point or comma: the decimal mark of a table's numbers") @Nullable
        String decimal,

        @Parameter(description = "Whether 02/11/2026 starts with its day or its month") @Nullable
        DateOrder dateOrder,

        @Parameter(description = "Pairs of an item's field and the file's column, such as email:E-Mail,ignore:Notes")
        @Nullable
        List<String> map,

        @Parameter(description = "The sheet of a workbook; the default is the first that holds anything") @Nullable
        String sheet,

        @Parameter(description = "skip makes each invalid row a failed item; the default refuses the upload") @Nullable
        OnInvalid onInvalid,

        @Parameter(description = RowChoices.HIDDEN_ROWS) RowChoices.@Nullable Choice hiddenRows,
        @Parameter(description = RowChoices.TOTALS_ROW) RowChoices.@Nullable Choice totalsRow) {

    public enum OnInvalid {
        REFUSE,
        SKIP
    }

    public static final ReadOptions SKIPPING =
            new ReadOptions(null, null, null, null, null, OnInvalid.SKIP, null, null);
    public static final ReadOptions NONE = new ReadOptions(null, null, null, null, null, null, null, null);

    /** A line for each that is given. It is stored in fingerprints, so it must not change. */
    public String asText() {
        List<Map.Entry<String, String>> pairs = ColumnMap.parse(map);
        return line("decimal", decimals())
                + line("charset", charset)
                + line("dateOrder", dateOrder)
                + line("map", pairs.isEmpty() ? null : pairs)
                + line("sheet", sheet)
                + line("onInvalid", skipsInvalid() ? onInvalid : null)
                + line("hiddenRows", hiddenRows)
                + line("totalsRow", totalsRow);
    }

    @Nullable
    Decimals decimals() {
        return decimal == null ? null : Decimals.named(decimal);
    }

    RowChoices rowChoices() {
        return new RowChoices(hiddenRows, totalsRow);
    }

    boolean skipsInvalid() {
        return onInvalid == OnInvalid.SKIP;
    }

    private static String line(String name, @Nullable Object value) {
        return value == null
                ? ""
                : name + " " + (value instanceof Enum<?> choice ? WireNames.of(choice) : value) + "\n";
    }
}
