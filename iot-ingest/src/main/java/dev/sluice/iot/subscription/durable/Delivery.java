package dev.sluice.iot.subscription.durable;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.iot.pipeline.ingest.Lua;
import dev.sluice.iot.value.Value;
import io.swagger.v3.oas.annotations.media.ArraySchema;
import io.swagger.v3.oas.annotations.media.Schema;
import tools.jackson.core.io.SerializedString;
import tools.jackson.databind.util.RawValue;

/** One stream entry as a consumer gets it. {@code values} is passed on as the JSON that Redis holds. */
record Delivery(
        String id,
        long deliveryCount,

        @ArraySchema(schema = @Schema(implementation = Value.class))
        RawValue values) {

    static Delivery of(Lua.Row row) {
        return new Delivery(row.text(0), row.number(1), new RawValue(new Encoded(row.bytes(2))));
    }

    /** Jackson copies these bytes whole, where it would encode a string character by character. */
    private static final class Encoded extends SerializedString {
        private static final long serialVersionUID = 1;

        Encoded(byte[] json) {
            super(new String(json, UTF_8));
            _unquotedUTF8Ref = json;
        }
    }
}
