package dev.sluice.iot.pipeline.push;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** What a field's last string meant. Neighbouring records mostly repeat it, and then need no string, check or lookup. */
final class LastText<T> {
    private char[] text = {};
    private @Nullable T meaning;

    @Nullable
    T meaningIfRepeated(JsonParser in) {
        if (in.currentToken() != JsonToken.VALUE_STRING) {
            return null;
        }
        char[] buffer = in.getStringCharacters();
        int start = in.getStringOffset();
        return Arrays.equals(text, 0, text.length, buffer, start, start + in.getStringLength()) ? meaning : null;
    }

    T keep(JsonParser in, T meant) {
        if (in.currentToken() == JsonToken.VALUE_STRING) {
            text = in.getString().toCharArray();
            meaning = meant;
        }
        return meant;
    }
}
