package dev.sluice.bulk.submit;

import dev.sluice.core.input.Workbook;
import io.swagger.v3.oas.annotations.media.ArraySchema;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.parameters.RequestBody;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Describes, for OpenAPI, a body that the route streams itself. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@RequestBody(
        required = true,
        description = "One JSON object for each item, or one row of a table. It may be gzipped.",
        content = {
            @Content(mediaType = "application/x-ndjson", schema = @Schema(type = "string")),
            @Content(mediaType = "text/csv", schema = @Schema(type = "string")),
            @Content(mediaType = Workbook.MEDIA_TYPE, schema = @Schema(type = "string", format = "binary")),
            @Content(
                    mediaType = "application/json",
                    array =
                            @ArraySchema(
                                    schema =
                                            @Schema(
                                                    type = "object",
                                                    additionalProperties = Schema.AdditionalPropertiesValue.TRUE)))
        })
@interface ItemsBody {}
