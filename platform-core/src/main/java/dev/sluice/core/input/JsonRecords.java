package dev.sluice.core.input;

import dev.sluice.core.problem.Problem;
import java.io.Reader;
import java.io.StringWriter;
import java.util.function.Function;
import org.apache.commons.io.input.ProxyReader;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.json.JsonMapper;

/** Streams the records of NDJSON or of one JSON array, each with its line. Numbers keep every digit. */
public final class JsonRecords {
    public static final int MAX_NESTING = 64;

    private static final String REPEATED_KEY = "Duplicate Object property ";

    /** More than the parser reads ahead, so that only a record that really is too long trips the guard. */
    private static final int READ_AHEAD = 1 << 15;

    private static final JsonMapper JSON = JsonMapper.builder(JsonFactory.builder()
                    .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION, StreamReadFeature.USE_FAST_DOUBLE_PARSER)
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(MAX_NESTING)
                            .build())
                    .build())
            .enable(JsonNodeFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .disable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private final JsonParser parser;
    private final boolean mayBeArray;
    private final int maxChars;
    private final StringWriter text = new StringWriter();
    private boolean started;
    private boolean inArray;
    private long line = 1;
    private long sinceRecordStart;

    /** {@code mayBeArray} is false for NDJSON, where a line that holds an array is one record. */
    public JsonRecords(Reader reader, boolean mayBeArray, int maxChars) {
        this(JSON.reader(), reader, mayBeArray, maxChars);
    }

    /** For a caller that knows its few keys, and so finds a {@linkplain #repeatedKey repeated one} much faster. */
    public static JsonRecords withUncheckedKeys(Reader reader, boolean mayBeArray, int maxChars) {
        return new JsonRecords(
                JSON.reader().without(StreamReadFeature.STRICT_DUPLICATE_DETECTION), reader, mayBeArray, maxChars);
    }

    private JsonRecords(ObjectReader json, Reader reader, boolean mayBeArray, int maxChars) {
        this.mayBeArray = mayBeArray;
        this.maxChars = maxChars;
        this.parser = json.createParser(new ProxyReader(reader) {
            @Override
            protected void afterRead(int count) {
                sinceRecordStart += Math.max(count, 0);
                if (sinceRecordStart > (long) maxChars + READ_AHEAD) {
                    throw tooLong();
                }
            }
        });
    }

    /** Moves to the next record, after the present one was read with {@link #text}, {@link #tree} or {@link #read}. */
    public boolean next() {
        try {
            sinceRecordStart = 0;
            JsonToken token = parser.nextToken();
            if (!started && mayBeArray && token == JsonToken.START_ARRAY) {
                inArray = true;
                token = parser.nextToken();
            }
            started = true;
            if (inArray && token == JsonToken.END_ARRAY) {
                if (parser.nextToken() != null) {
                    throw Problem.invalid(
                            parser.currentLocation().getLineNr(), null, "there is more after the end of the array.");
                }
                return false;
            }
            line = parser.currentTokenLocation().getLineNr();
            return token != null;
        } catch (JacksonException e) {
            throw malformed(e, parser.currentLocation().getLineNr());
        }
    }

    /** The line on which the present record starts. */
    public long line() {
        return line;
    }

    /** The record as compact JSON on one line. */
    public String text() {
        text.getBuffer().setLength(0);
        return read(in -> {
            try (JsonGenerator out = JSON.createGenerator(text)) {
                int depth = 0;
                do {
                    JsonToken token = in.currentToken();
                    if (token.isNumeric()) {
                        out.writeNumber(in.getString());
                    } else {
                        out.copyCurrentEvent(in);
                    }
                    depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
                } while (depth > 0 && in.nextToken() != null);
            }
            if (text.getBuffer().length() > maxChars) {
                throw tooLong();
            }
            return text.toString();
        });
    }

    public JsonNode tree() {
        return read(JSON::readTree);
    }

    /** For speed: {@code reader} gets the parser on the record's first token and leaves it on the last. */
    public <T> T read(Function<JsonParser, T> reader) {
        try {
            return reader.apply(parser);
        } catch (JacksonException e) {
            // In NDJSON an unclosed record is only noticed on the line after it.
            throw malformed(e, inArray ? parser.currentLocation().getLineNr() : line);
        }
    }

    private Problem tooLong() {
        return Problem.tooLarge("line " + line + ": this record is over the limit of " + maxChars + " characters.");
    }

    private static Problem malformed(JacksonException cause, long line) {
        if (cause.getCause() instanceof Problem problem) {
            return problem;
        }
        if (cause instanceof StreamConstraintsException) {
            return Problem.tooLarge("line " + line + ": " + describe(cause));
        }
        return Problem.invalid(line, null, syntaxFault(cause));
    }

    public static String syntaxFault(JacksonException cause) {
        String message = describe(cause);
        return message.startsWith(REPEATED_KEY)
                ? repeatedKey(message.substring(REPEATED_KEY.length()))
                : "this is not valid JSON: " + message;
    }

    public static String repeatedKey(String quotedKey) {
        return "the key " + quotedKey + " is repeated, so its value is in doubt. Keep one.";
    }

    /** The parser's message, without its advice to programmers. */
    public static String describe(JacksonException cause) {
        return cause.getOriginalMessage()
                .replaceAll(
                        "(?s),? from `StreamRead[^`]*`| \\((start marker|for \\w+ starting) at .*|: enable `.*", "");
    }
}
