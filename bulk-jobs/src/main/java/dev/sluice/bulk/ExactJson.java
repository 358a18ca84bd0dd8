package dev.sluice.bulk;

import dev.sluice.core.input.JsonRecords;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ValueDeserializer;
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

    private static final ObjectReader STRICT = JSON.reader().with(StreamReadFeature.STRICT_DUPLICATE_DETECTION);

    /** For a field of a request. */
    public static final class Deserializer extends ValueDeserializer<JsonNode> {
        @Override
        public JsonNode deserialize(JsonParser in, DeserializationContext context) {
            return JSON.reader()
                    .without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                    .readTree(in);
        }
    }

    private ExactJson() {}

    /** For stored items, some of which were accepted with a repeated key. */
    public static JsonNode parse(String json) {
        return JSON.readTree(json);
    }

    /** The JSON that {@code text} holds or, if it holds none, repeats a key or nests too deeply, the text as a JSON string. */
    public static JsonNode parseOrQuote(String text) {
        try {
            return text.isBlank() ? StringNode.valueOf(text) : STRICT.readTree(text);
        } catch (JacksonException | NumberFormatException e) {
            return StringNode.valueOf(text);
        }
    }
}
