package dev.sluice.core.input;

import dev.sluice.core.problem.Problem;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;

/** Refuses bytes that aren't text in the stated charset, and names their line, which a strict decoder can't. */
final class StrictReader extends Reader {
    /** Half of a surrogate pair, which no valid input decodes to on its own. */
    private static final char UNDECODABLE = '\uDFFF';

    private final Reader decoded;
    private final Charset charset;
    private long line = 1;
    private char lastRead;

    StrictReader(InputStream bytes, Charset charset) {
        this.charset = charset;
        this.decoded = new InputStreamReader(
                bytes,
                charset.newDecoder()
                        .onMalformedInput(CodingErrorAction.REPLACE)
                        .onUnmappableCharacter(CodingErrorAction.REPLACE)
                        .replaceWith(String.valueOf(UNDECODABLE)));
    }

    @Override
    public int read(char[] buffer, int offset, int length) {
        int count;
        try {
            count = decoded.read(buffer, offset, length);
        } catch (IOException e) {
            throw Upload.unreadable(e);
        }
        for (int i = offset; i < offset + count; i++) {
            if (buffer[i] <= '\r' || buffer[i] == UNDECODABLE) {
                inspect(buffer[i], i == offset ? lastRead : buffer[i - 1]);
            }
        }
        if (count > 0) {
            lastRead = buffer[offset + count - 1];
        }
        return count;
    }

    private void inspect(char c, char previous) {
        if (c == '\r' || (c == '\n' && previous != '\r')) {
            line++;
        } else if (c == 0 || (c == UNDECODABLE && !Character.isHighSurrogate(previous))) {
            throw Problem.invalid(
                    line,
                    null,
                    "this is not " + charset
                            + " text. Save the file as UTF-8, or state its charset, as in Content-Type: text/csv; charset=windows-1252. A gzipped file needs Content-Encoding: gzip.");
        }
    }

    @Override
    public void close() throws IOException {
        decoded.close();
    }
}
