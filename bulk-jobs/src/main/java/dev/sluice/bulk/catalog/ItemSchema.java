package dev.sluice.bulk.catalog;

import static java.util.Objects.requireNonNull;

import com.networknt.schema.Schema;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SchemaRegistryConfig;
import com.networknt.schema.SpecificationVersion;
import com.networknt.schema.dialect.DefaultDialectRegistry;
import com.networknt.schema.dialect.Dialect;
import com.networknt.schema.dialect.Dialects;
import dev.sluice.bulk.action.ItemProblem;
import dev.sluice.core.problem.Problem;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.core.NestedExceptionUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** An action's JSON Schema for its items. It also says which CSV columns are not text. */
public final class ItemSchema {

    private static final int LARGE_ITEM = 8192;
    private static final SpecificationVersion DIALECT = SpecificationVersion.DRAFT_2020_12;

    /** It loads nothing over the network, which is the library's default. */
    private static final SchemaRegistry REGISTRY = SchemaRegistry.withDefaultDialect(
            DIALECT,
            registry -> registry.dialectRegistry(new DefaultDialectRegistry(Stream.of(
                                    Dialects.getDraft4(),
                                    Dialects.getDraft6(),
                                    Dialects.getDraft7(),
                                    Dialects.getDraft201909(),
                                    Dialects.getDraft202012())
                            .map(dialect -> Dialect.builder(dialect)
                                    .format(new EmailFormat())
                                    .build())
                            .toList()))
                    .schemaRegistryConfig(SchemaRegistryConfig.builder()
                            .locale(Locale.ENGLISH)
                            .formatAssertionsEnabled(true)
                            .regularExpressionFactory(BoundedPattern::new)
                            .build()));

    private final JsonNode source;
    private final Schema schema;

    private ItemSchema(JsonNode source, Schema schema) {
        this.source = source;
        this.schema = schema;
    }

    static ItemSchema compile(JsonNode source) {
        String fault;
        try {
            Schema metaSchema =
                    REGISTRY.getSchema(SchemaLocation.of(source.path("$schema").asString(DIALECT.getDialectId())));
            List<com.networknt.schema.Error> errors = metaSchema.validate(source);
            if (errors.isEmpty()) {
                Schema schema = REGISTRY.getSchema(source);
                schema.initializeValidators();
                schema.validate(JsonNodeFactory.instance.objectNode());
                return new ItemSchema(source, schema);
            }
            fault = errors.get(0).toString();
        } catch (RuntimeException e) {
            fault = e.getMessage();
        } catch (StackOverflowError e) {
            fault = "it refers to itself without end";
        }
        throw Problem.invalid("itemSchema", "is not a self-contained JSON Schema: " + fault);
    }

    /** A large item could have more faults than the heap holds, so only its first is given. */
    public List<ItemProblem> check(JsonNode item, int chars) {
        try {
            return schema
                    .validate(item, context -> context.executionConfig(config -> config.failFast(chars > LARGE_ITEM)))
                    .stream()
                    .map(ItemSchema::problem)
                    .toList();
        } catch (RuntimeException e) {
            if (NestedExceptionUtils.getMostSpecificCause(e) instanceof BoundedPattern.TooCostly costly) {
                return List.of(new ItemProblem(null, requireNonNull(costly.getMessage())));
            }
            throw e;
        }
    }

    /** The top-level fields that it names. */
    public List<String> fields() {
        JsonNode root = resolve(source);
        return Stream.concat(
                        root.path("properties").propertyNames().stream(),
                        root.path("required").valueStream().map(name -> name.asString("")))
                .distinct()
                .toList();
    }

    public FieldType typeOf(String field) {
        JsonNode property = resolve(resolve(source).path("properties").path(field));
        JsonNode type = property.path("type");
        Set<String> types = (type.isArray() ? type.valueStream() : Stream.of(type))
                .filter(JsonNode::isString)
                .map(JsonNode::asString)
                .collect(Collectors.toSet());
        boolean listsWords = property.has("enum")
                && property.get("enum")
                        .valueStream()
                        .allMatch(word -> word.asString("").matches("\\S(.*\\S)?") || word.isNull());
        return new FieldType(types, property.path("format").asString(""), listsWords);
    }

    private JsonNode resolve(JsonNode node) {
        String reference = node.path("$ref").asString("");
        return reference.startsWith("#/") ? source.at(reference.substring(1)) : node;
    }

    private static ItemProblem problem(com.networknt.schema.Error error) {
        String place = error.getInstanceLocation() + (error.getProperty() == null ? "" : "/" + error.getProperty());
        JsonNode value = error.getInstanceNode();
        String found = value != null && value.isValueNode() ? " (found " + Problem.quote(value.asString()) + ")" : "";
        return new ItemProblem(
                place.isEmpty() ? null : place.substring(1).replace('/', '.'), error.getMessage() + found);
    }
}
