package dev.sluice.core.input;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.problem.Problem;
import org.jspecify.annotations.Nullable;

/**
 * Finds a line break inside an unquoted value, which would make two rows of one. It shows where a row ends unlike the
 * header, and it and the next row are together no wider than the table.
 */
final class StrayBreaks {

    private final LineEndings endings;
    private final int width;
    private LineEndings.@Nullable Ending usual;
    private @Nullable TableRow above;
    private LineEndings.@Nullable Ending aboveEnding;

    StrayBreaks(LineEndings endings, int width) {
        this.endings = endings;
        this.width = width;
    }

    /** Takes each record from the header on. {@code row} is null for a blank one. */
    void check(long line, @Nullable TableRow row) {
        LineEndings.Ending ending = endings.of(line - 1);
        if (above != null && aboveEnding == null) {
            aboveEnding = ending;
            usual = requireNonNullElse(usual, ending);
        }
        if (row == null) {
            return;
        }
        if (above != null && endsOddly() && above.cells().size() + row.cells().size() - 1 <= width) {
            throw Problem.invalid(
                    above.line(),
                    null,
                    "this line ends with " + aboveEnding + " and the header with " + usual
                            + ", so it may be half of a row that goes on in line " + line
                            + ". Quote a value that holds a line break, or save the file with one kind of line ending.");
        }
        above = row;
        aboveEnding = null;
    }

    /** Any two rows of one column fit together, and joined files often mix LF with CRLF. */
    private boolean endsOddly() {
        return aboveEnding != usual && (width > 1 || aboveEnding == LineEndings.Ending.CR);
    }
}
