package dev.sluice.core.input;

import java.io.IOException;
import java.io.Reader;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.commons.io.input.ProxyReader;
import org.jspecify.annotations.Nullable;

/** Notes how each line ends, which the CSV parser doesn't tell. It keeps only the changes that are yet to be asked for. */
final class LineEndings extends ProxyReader {

    enum Ending {
        LF,
        CR,
        CRLF
    }

    private record Change(long line, Ending ending) {}

    private final Deque<Change> changes = new ArrayDeque<>();
    private @Nullable Ending latest;
    private Ending asked = Ending.LF;
    private long lines;
    private char previous;

    LineEndings(Reader reader) {
        super(reader);
    }

    @Override
    public int read(char[] buffer, int offset, int length) throws IOException {
        int count = super.read(buffer, offset, length);
        for (int i = offset; i < offset + count; i++) {
            if (buffer[i] == '\n') {
                note(previous == '\r' ? Ending.CRLF : Ending.LF);
            } else if (previous == '\r') {
                note(Ending.CR);
            }
            previous = buffer[i];
        }
        return count;
    }

    /** For a line that the parser has passed, and none before the last one asked for. */
    Ending of(long line) {
        while (!changes.isEmpty() && changes.element().line() <= line) {
            asked = changes.remove().ending();
        }
        return asked;
    }

    private void note(Ending ending) {
        lines++;
        if (ending != latest) {
            changes.add(new Change(lines, ending));
            latest = ending;
        }
    }
}
