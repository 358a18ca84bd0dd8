package dev.sluice.app.web;

import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import io.swagger.v3.core.converter.AnnotatedType;
import io.swagger.v3.core.converter.ModelConverter;
import io.swagger.v3.core.converter.ModelConverterContext;
import io.swagger.v3.core.util.Json;
import io.swagger.v3.oas.models.media.Schema;
import io.swagger.v3.oas.models.media.StringSchema;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Describes enums, durations, nulls and free JSON as they travel. The schema generator doesn't see our mapper's settings. */
@Component
@ConditionalOnRole(Role.API)
class WireSchemas implements ModelConverter {
    private final JsonMapper json;

    WireSchemas(JsonMapper json) {
        this.json = json;
    }

    @Override
    public @Nullable Schema<?> resolve(
            AnnotatedType type, ModelConverterContext context, Iterator<ModelConverter> chain) {
        Class<?> raw = Json.mapper().constructType(type.getType()).getRawClass();
        if (raw.isEnum()) {
            return new StringSchema()
                    ._enum(Stream.of(raw.getEnumConstants())
                            .map(constant -> json.convertValue(constant, String.class))
                            .collect(Collectors.toCollection(ArrayList::new)));
        } else if (raw == Duration.class) {
            return new StringSchema().pattern("^\\d+(ms|s|m|h|d)$").example("30s");
        } else if (raw == Object.class || JsonNode.class.isAssignableFrom(raw)) {
            return new Schema<>().description("Any JSON value");
        }
        Schema<?> schema = chain.hasNext() ? chain.next().resolve(type, context, chain) : null;
        Schema<?> model = context.getDefinedModels().get(raw.getSimpleName());
        if (raw.isRecord() && model != null && model.getProperties() != null) {
            Stream.of(raw.getRecordComponents())
                    .filter(field -> field.getAnnotatedType().isAnnotationPresent(Nullable.class))
                    .map(field -> model.getProperties().get(field.getName()))
                    .filter(Objects::nonNull)
                    .forEach(property -> property.setNullable(true));
        }
        return schema;
    }
}
