package dev.sluice.iot.driver.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A message's bytes as text or JSON, read once for all the points of its topic. */
final class Payload {

    /** Why a point gets no value from a payload. */
    static final class Unreadable extends Exception {
        private static final long serialVersionUID = 1L;

        Unreadable(String reason) {
            super(reason, null, false, false);
        }
    }

    private static final int MOST_BYTES = 256 * 1024;

    /** A string, or else a word that firmware prints for a number and JSON doesn't allow. */
    private static final Pattern STRING_OR_BARE_WORD = Pattern.compile(
            "\"(?:[^\"\\\\]++|\\\\.)*+\"?|(?<=[:,\\[\\s])((?i:[+-]?(?:nan|inf(?:inity)?))|-?0\\d++(?:\\.\\d++)?)(?=[,}\\]\\s])");

    private final ByteBuffer bytes;
    private @Nullable String text;
    private @Nullable JsonNode json;

    Payload(ByteBuffer bytes) {
        this.bytes = bytes;
    }

    String text() throws Unreadable {
        if (bytes.remaining() > MOST_BYTES) {
            throw new Unreadable("the payload is over 256 KB");
        }
        try {
            text = text != null
                    ? text
                    : UTF_8.newDecoder().decode(bytes.duplicate()).toString().trim();
        } catch (CharacterCodingException e) {
            throw new Unreadable("the payload is not UTF-8 text");
        }
        return text;
    }

    /** False for a message about other things, as many devices send. */
    boolean lacks(JsonPointer pointer) {
        try {
            return json().isContainer() && json().at(pointer).isMissingNode();
        } catch (Unreadable e) {
            return false;
        }
    }

    private JsonNode json() throws Unreadable {
        if (json == null) {
            String given = text();
            json = parse(given)
                    .or(() -> parse(withWordsQuoted(given)))
                    .orElseThrow(() -> new Unreadable("the payload is not JSON"));
        }
        return json;
    }

    private static Optional<JsonNode> parse(String text) {
        try {
            return Optional.of(JsonMapper.shared().readTree(text));
        } catch (JacksonException e) {
            return Optional.empty();
        }
    }

    private static String withWordsQuoted(String text) {
        return STRING_OR_BARE_WORD.matcher(text).replaceAll(found -> found.group(1) == null ? "$0" : "\"$1\"");
    }

    JsonNode at(JsonPointer pointer) throws Unreadable {
        JsonNode found = json().at(pointer);
        if (!found.isValueNode() || found.isNull()) {
            throw new Unreadable("the payload has no single value at " + pointer);
        }
        return found;
    }
}
