package dev.sluice.app.web;

import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import io.swagger.v3.core.converter.AnnotatedType;
import io.swagger.v3.core.converter.ModelConverter;
import io.swagger.v3.core.converter.ModelConverterContext;
import io.swagger.v3.core.converter.ModelConverters;
import io.swagger.v3.core.util.Json;
import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.oas.models.media.ComposedSchema;
import io.swagger.v3.oas.models.media.Schema;
import io.swagger.v3.oas.models.media.StringSchema;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.customizers.OpenApiCustomizer;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Describes enums, durations, nulls and free JSON as they travel. The schema generator doesn't see our mapper's settings. */
@Component
@ConditionalOnRole(Role.API)
class WireSchemas implements ModelConverter, OpenApiCustomizer {
    private static final String ANY_JSON = "Any JSON value";

    private final JsonMapper json;
    private final Map<String, Class<?>> classesByModel = new ConcurrentHashMap<>();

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
            return new Schema<>().description(ANY_JSON).nullable(true);
        }
        Schema<?> schema = chain.hasNext() ? chain.next().resolve(type, context, chain) : null;
        if (schema != null && raw.getName().startsWith("dev.sluice.")) {
            Stream.of(schema.get$ref(), schema.getName())
                    .filter(Objects::nonNull)
                    .forEach(name -> classesByModel.put(name.replaceFirst(".*/", ""), raw));
        }
        return schema;
    }

    /** Last of all, since the generator overwrites what {@link #resolve} says of a property. */
    @Override
    public void customise(OpenAPI api) {
        // No route returns it by name, so the generator hasn't met it.
        ModelConverters.getInstance().readAll(ProblemWriter.Body.class).forEach(api.getComponents()::addSchemas);
        api.getComponents().getSchemas().forEach((name, model) -> {
            Class<?> type = classesByModel.get(name);
            if (type != null && model.getProperties() != null) {
                Stream.of(type.getDeclaredFields())
                        .filter(field -> !Modifier.isStatic(field.getModifiers()))
                        .forEach(field -> describe(field, model));
            }
        });
    }

    private static void describe(Field field, Schema<?> model) {
        if (field.isAnnotationPresent(JsonAnyGetter.class)) {
            model.setAdditionalProperties(true);
        }
        String name = Optional.ofNullable(field.getAnnotation(JsonProperty.class))
                .map(JsonProperty::value)
                .filter(given -> !given.isEmpty())
                .orElse(field.getName());
        Schema<?> generated = model.getProperties().get(name);
        if (generated == null) {
            return;
        }
        Schema<?> property = ANY_JSON.equals(generated.getDescription()) ? freeJson(field) : generated;
        boolean mayBeLeftOut = field.isAnnotationPresent(JsonInclude.class)
                || field.getDeclaringClass().isAnnotationPresent(JsonInclude.class);
        if (field.getAnnotatedType().isAnnotationPresent(Nullable.class)) {
            // OpenAPI 3.0 ignores whatever stands beside a reference.
            property = (property.get$ref() == null
                            ? property
                            : new ComposedSchema().addAllOfItem(new Schema<>().$ref(property.get$ref())))
                    .nullable(true);
        } else if (!mayBeLeftOut
                && (model.getRequired() == null || !model.getRequired().contains(name))) {
            model.addRequiredItem(name);
        }
        untypeFreeJson(property);
        // Requests may repeat an element of a set, and OpenAPI Generator's Java for a set of enums doesn't compile.
        property.setUniqueItems(null);
        model.addProperty(name, property);
    }

    /** An annotation can say which kind of JSON a field takes. */
    private static Schema<?> freeJson(Field field) {
        var stated = field.getAnnotation(io.swagger.v3.oas.annotations.media.Schema.class);
        if (stated == null || Set.of(Object.class, JsonNode.class).contains(stated.implementation())) {
            return new Schema<>().description(ANY_JSON).nullable(true);
        } else if (stated.implementation() != Void.class) {
            return new Schema<>().$ref(stated.implementation().getSimpleName());
        }
        return stated.type().equals("object")
                ? new Schema<>().type("object").additionalProperties(true)
                : new Schema<>().type(stated.type());
    }

    /** The generator takes an element of no type for an object. */
    private static void untypeFreeJson(@Nullable Object part) {
        if (part instanceof Schema<?> schema) {
            if (ANY_JSON.equals(schema.getDescription())) {
                schema.setType(null);
            }
            untypeFreeJson(schema.getItems());
            untypeFreeJson(schema.getAdditionalProperties());
        }
    }
}
