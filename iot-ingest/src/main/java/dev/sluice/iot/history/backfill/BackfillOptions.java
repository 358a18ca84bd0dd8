package dev.sluice.iot.history.backfill;

import dev.sluice.core.input.DateOrder;
import dev.sluice.core.input.RowChoices;
import io.swagger.v3.oas.annotations.Parameter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The query parameters of an import of past values. */
record BackfillOptions(
        @Parameter(description = "For a file with no device column") @Nullable
        String device,

        @Parameter(description = "For times that have no offset, such as Europe/Berlin") @Nullable
        String timeZone,

        @Parameter(
                description = "Sets aside what each point held in the time that the file spans for it, as a correction")
        @Nullable
        Boolean replace,

        @Parameter(description = "Checks the file and shows the result, but stores nothing") @Nullable
        Boolean dryRun,

        @Parameter(description = "Pairs of a point, or of at, device, point, value or ignore, and the file's column")
        @Nullable
        List<String> map,

        @Parameter(description = "Such as windows-1252; the default is UTF-8") @Nullable
        String charset,

        @Parameter(description = "point or comma: the decimal mark") @Nullable
        String decimal,

        @Parameter(description = "Whether 02/11/2026 starts with its day or its month") @Nullable
        DateOrder dateOrder,

        @Parameter(description = "The sheet of a workbook; the default is the first that holds anything") @Nullable
        String sheet,

        @Parameter(description = RowChoices.HIDDEN_ROWS) RowChoices.@Nullable Choice hiddenRows,
        @Parameter(description = RowChoices.TOTALS_ROW) RowChoices.@Nullable Choice totalsRow) {

    RowChoices rowChoices() {
        return new RowChoices(hiddenRows, totalsRow);
    }
}
