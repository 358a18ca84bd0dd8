package dev.sluice.iot.pipeline.push;

import dev.sluice.core.budget.RequestMemory;
import dev.sluice.core.problem.Problem;
import java.io.IOException;
import java.io.Reader;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Finds the parts of InfluxDB's line protocol in a stream of text. The whole of the present line is in its buffer. */
final class LineScanner {

    static final int LONGEST_LINE = 128 * 1024;

    private final Reader reader;
    private char[] buffer = new char[1024];
    private int position;
    private int limit;
    private int lineStart;
    private boolean ended;
    private long line = 1;
    private long innerBreaks;

    LineScanner(Reader reader) {
        this.reader = reader;
    }

    /** Moves past blank lines and comments, and returns false at the end. */
    boolean nextLine() throws IOException {
        line += innerBreaks;
        innerBreaks = 0;
        while (true) {
            fill();
            lineStart = position;
            if (position == limit) {
                return false;
            }
            char first = buffer[position];
            if (first > ' ' && first != '#') {
                return true;
            }
            if (first == '#') {
                skipLine();
            } else {
                line += buffer[position++] == '\n' ? 1 : 0;
            }
        }
    }

    /** Leaves a line whose parts can't be told apart. */
    void skipLine() {
        innerBreaks = 0;
        position = lineStart;
        while (peek() != '\n') {
            position++;
        }
    }

    long line() {
        return line;
    }

    char[] buffer() {
        return buffer;
    }

    int position() {
        return position;
    }

    String textFrom(int start) {
        return new String(buffer, start, position - start);
    }

    /** Moves past the next character if it is this one. */
    boolean skip(char expected) {
        boolean found = peek() == expected;
        position += found ? 1 : 0;
        return found;
    }

    /** Returns whether the line has more. */
    boolean skipBlanks() {
        while (peek() == ' ' || peek() == '\t' || peek() == '\r') {
            position++;
        }
        return peek() != '\n';
    }

    /** Moves to the next space or {@code other} that no backslash escapes, or to the line's end. */
    void skipName(char other) {
        for (char next = peek(); next != '\n'; next = peek()) {
            if ((next == ' ' || next == other) && (position == lineStart || buffer[position - 1] != '\\')) {
                return;
            }
            position++;
        }
    }

    /** Moves past a number or a boolean. */
    void skipWord() {
        for (char next = peek(); next > ' ' && next != ','; next = peek()) {
            position++;
        }
    }

    /** Reads on from an opening quote. Null if no quote closes it. */
    @Nullable
    String quoted() {
        var text = new StringBuilder();
        while (!skip('"')) {
            if (position == limit) {
                return null;
            }
            char next = buffer[position++];
            innerBreaks += next == '\n' ? 1 : 0;
            boolean escapes = next == '\\' && (peek() == '"' || peek() == '\\');
            text.append(escapes ? buffer[position++] : next);
        }
        return text.toString();
    }

    /** The end of the text counts as the end of a line. */
    private char peek() {
        if (position < limit) {
            return buffer[position];
        }
        if (!ended) {
            throw Problem.tooLarge(
                    "line " + line + ": this line is over the limit of " + LONGEST_LINE + " characters.");
        }
        return '\n';
    }

    /** The buffer starts small, since most bodies are. */
    private void fill() throws IOException {
        if (ended || limit - position > LONGEST_LINE) {
            return;
        }
        System.arraycopy(buffer, position, buffer, 0, limit - position);
        limit -= position;
        position = 0;
        while (!ended && limit < 2 * LONGEST_LINE) {
            if (limit == buffer.length) {
                RequestMemory.hold(6L * limit);
                buffer = Arrays.copyOf(buffer, 4 * limit);
            }
            int count = reader.read(buffer, limit, buffer.length - limit);
            ended = count < 0;
            limit += Math.max(count, 0);
        }
    }
}
