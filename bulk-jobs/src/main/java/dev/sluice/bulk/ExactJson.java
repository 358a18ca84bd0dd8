package dev.sluice.bulk;

import dev.sluice.core.input.JsonRecords;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.StringNode;

/** Parses users' JSON without rounding its numbers. */
public final class ExactJson {

    private static final JsonMapper JSON = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(JsonRecords.MAX_NESTING)
                            .build())
                    .build())
            .enable(JsonNodeFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build();

    private ExactJson() {}

    public static JsonNode parse(String json) {
        return JSON.readTree(json);
    }

    /** The JSON that {@code text} holds or, if it holds none or nests too deeply, the text as a JSON string. */
    public static JsonNode parseOrQuote(String text) {
        try {
            return text.isBlank() ? StringNode.valueOf(text) : parse(text);
        } catch (JacksonException | NumberFormatException e) {
            return StringNode.valueOf(text);
        }
    }
}
