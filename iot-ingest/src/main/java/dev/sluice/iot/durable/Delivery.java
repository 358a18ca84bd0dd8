package dev.sluice.iot.durable;

import com.fasterxml.jackson.annotation.JsonRawValue;
import dev.sluice.iot.ingest.Lua;
import dev.sluice.iot.value.Value;
import io.swagger.v3.oas.annotations.media.ArraySchema;
import io.swagger.v3.oas.annotations.media.Schema;

/** One stream entry as a consumer gets it. {@code values} is passed on as the JSON that Redis holds. */
record Delivery(
        String id,
        long deliveryCount,

        @JsonRawValue @ArraySchema(schema = @Schema(implementation = Value.class))
        String values) {

    static Delivery of(Lua.Row row) {
        return new Delivery(row.text(0), row.number(1), row.text(2));
    }
}
