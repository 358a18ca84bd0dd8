package dev.sluice.iot.device.pointlist;

import dev.sluice.core.input.ColumnMap;
import dev.sluice.core.input.Decimals;
import dev.sluice.core.input.RowChoices;
import io.swagger.v3.oas.annotations.Parameter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The query parameters of an import. Those that share a name with a column fill the rows that lack it. */
record ImportOptions(
        @Parameter(description = "wire (from 0), one-based or modicon (40001)") @Nullable
        String addressing,

        @Parameter(description = "ABCD, CDAB, BADC or DCBA, for numbers wider than one register") @Nullable
        String byteOrder,

        @Parameter(description = "holding, input, coil or discrete") @Nullable
        String table,

        @Parameter(description = "The Modbus type of rows that have none") @Nullable
        String type,

        @Parameter(
                description = "Pairs of Sluice's column and the file's, such as name:Tag,address:Register,ignore:Gain")
        @Nullable
        List<String> map,

        @Parameter(description = "Such as windows-1252; the default is UTF-8") @Nullable
        String charset,

        @Parameter(description = "The sheet of a workbook; the default is the first") @Nullable
        String sheet,

        @Parameter(description = "point or comma: the decimal mark, where a number such as 1,000 leaves it open")
        @Nullable
        String decimal,

        @Parameter(description = "Takes only the rows whose device column has this value") @Nullable
        String only,

        @Parameter(description = "Makes no point writable, whatever the file says") @Nullable
        Boolean readOnly,

        @Parameter(description = RowChoices.HIDDEN_ROWS) RowChoices.@Nullable Choice hiddenRows,
        @Parameter(description = RowChoices.TOTALS_ROW) RowChoices.@Nullable Choice totalsRow,

        @Parameter(description = "Checks the list and shows the result, but stores nothing") @Nullable
        Boolean dryRun) {

    static final ImportOptions NONE =
            new ImportOptions(null, null, null, null, null, null, null, null, null, null, null, null, null);

    Map<String, String> parameters() {
        var parameters = new HashMap<String, String>();
        Optional.ofNullable(addressing).ifPresent(value -> parameters.put("addressing", value));
        Optional.ofNullable(byteOrder).ifPresent(value -> parameters.put("byteOrder", value));
        Optional.ofNullable(table).ifPresent(value -> parameters.put("table", value));
        Optional.ofNullable(type).ifPresent(value -> parameters.put("type", value));
        return parameters;
    }

    /** Sluice's column as the user spelt it, and the file's column, for each pair of {@code map}. */
    List<Map.Entry<String, String>> mapping() {
        return ColumnMap.parse(map);
    }

    Optional<Decimals> decimals() {
        return Optional.ofNullable(decimal).map(Decimals::named);
    }
}
