package dev.sluice.bulk.submit;

import dev.sluice.core.input.Decimals;
import dev.sluice.core.input.Table;
import dev.sluice.core.problem.InputError;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the numbers of one table. Where no decimal mark is stated, a cell such as 1.250 is taken as written, and the
 * rest of the file must bear that out.
 */
final class CsvNumbers {

    private static final Pattern WHOLE = Pattern.compile("-?\\d+");
    private static final Pattern WITH_POINT = Pattern.compile("-?\\d+\\.\\d+");
    private static final Pattern WITH_COMMA = Pattern.compile("-?\\d+,\\d+");

    private final @Nullable Decimals stated;
    private final Decimals suggested;
    private @Nullable InputError doubt;
    private boolean showsPoint;
    private boolean showsComma;

    CsvNumbers(Table table, @Nullable Decimals stated) {
        this.stated = stated;
        this.suggested = Decimals.suggestedBy(table);
    }

    /** The cell as JSON writes a number, if it is one in the stated form, and otherwise unchanged. */
    String read(String cell, long line, String column) {
        String text = cell.strip();
        if (WHOLE.matcher(text).matches()) {
            return cell;
        }
        if (stated == null) {
            weigh(text, line, column);
            return cell;
        }
        if (stated == Decimals.POINT && text.indexOf(',') < 0) {
            return cell;
        }
        try {
            return stated.parse(text).toPlainString();
        } catch (NumberFormatException e) {
            return cell;
        }
    }

    /** The first number that could be a thousand times what it was taken for, once the whole file has been read. */
    Optional<InputError> doubt() {
        boolean borneOut = !showsComma && (showsPoint || suggested == Decimals.UNSTATED);
        return borneOut ? Optional.empty() : Optional.ofNullable(doubt);
    }

    private void weigh(String text, long line, String column) {
        if (WITH_COMMA.matcher(text).matches()) {
            showsComma = true;
        } else if (WITH_POINT.matcher(text).matches()) {
            if (!Decimals.mayGroupThousands(text)) {
                showsPoint = true;
            } else if (doubt == null) {
                doubt = InputError.at(line, column, Decimals.doubtAbout(text));
            }
        }
    }
}
