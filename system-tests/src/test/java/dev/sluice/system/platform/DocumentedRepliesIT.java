package dev.sluice.system.platform;

import static dev.sluice.system.platform.Belongings.SECRET;
import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.sluice.testing.Customer;
import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.Installation;
import dev.sluice.testing.Response;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Holds real replies against the OpenAPI document, which clients are generated from. */
class DocumentedRepliesIT {
    private final Installation sluice = Installation.shared();
    private final List<Route> routes = Route.all(sluice.node().anonymous());
    private final JsonNode components =
            strict(sluice.node().anonymous().get("/v3/api-docs").ok().json().get("components"));

    @Test
    void repliesHaveTheFieldsAndTypesOfTheDocument() {
        try (HttpTarget target = new HttpTarget()) {
            Customer owner = sluice.newCustomer();
            Map<String, String> names = new HashMap<>(Belongings.of(owner, target));
            names.putAll(Map.of("tenants", owner.name(), "resources", names.get("action"), "partitions", "0"));
            Map<String, Object> posted = Map.of(
                    "pull", Map.of("consumer", "c"),
                    "preview", List.of(Map.of("note", 1)),
                    "task-groups", List.of(Map.of("note", 1)),
                    "values", List.of(Map.of("device", SECRET, "point", SECRET, "value", 2)),
                    "query",
                            Map.of(
                                    "points",
                                    List.of(Map.of("device", "*", "point", "*")),
                                    "from",
                                    Instant.now().minusSeconds(600).toString(),
                                    "to",
                                    Instant.now().toString(),
                                    "bucket",
                                    "5m"));
            Set<String> checked = new HashSet<>();

            assertThat(routes).allSatisfy(route -> {
                Object body = posted.get(route.path().replaceAll(".*/", ""));
                boolean reads = route.method().equals("GET") && !route.path().matches(".*/(live|events)");
                if (reads || (route.method().equals("POST") && body != null)) {
                    Response reply = route.call(owner.admin(), kind -> names.getOrDefault(kind, "unknown"), body);
                    JsonNode schema = reply.status() >= 400
                            ? components.at("/responses/Problem/content/application~1problem+json/schema")
                            : route.operation()
                                    .at("/responses/" + reply.status() + "/content/application~1json/schema");
                    if (!schema.isMissingNode()) {
                        assertThat(faults(schema, reply.json()))
                                .as(route.toString())
                                .isEmpty();
                        checked.add(reply.status() >= 400 ? "a refusal" : route.toString());
                    }
                }
            });

            assertThat(checked)
                    .hasSizeGreaterThan(50)
                    .contains(
                            "a refusal",
                            "POST /api/v1/task-groups",
                            "POST /api/v1/values/query",
                            "POST /api/v1/subscriptions/{name}/groups/{group}/pull");
        }
    }

    @Test
    void everyTypeIsOneThatOpenApiKnows() {
        assertThat(components.get("schemas").findValues("type"))
                .filteredOn(JsonNode::isString)
                .extracting(JsonNode::asString)
                .isNotEmpty()
                .isSubsetOf("object", "array", "string", "integer", "number", "boolean", "null");
    }

    @ParameterizedTest
    @ValueSource(strings = {"{}", "{\"accepted\": null}", "{\"accepted\": \"1\"}", "{\"accepted\": 1, \"more\": 1}"})
    void aReplyThatDiffersIsNoticed(String reply) {
        JsonNode schema = JsonMapper.shared().createObjectNode().put("$ref", "#/components/schemas/Accepted");

        assertThat(faults(schema, JsonMapper.shared().readTree(reply))).isNotEmpty();
    }

    private List<String> faults(JsonNode schema, JsonNode reply) {
        ObjectNode whole = ((ObjectNode) strict(schema)).set("components", components);
        return SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
                .getSchema(whole)
                .validate(reply)
                .stream()
                .map(Object::toString)
                .distinct()
                .toList();
    }

    /** As JSON Schema, which has no {@code nullable}, and with no field allowed that the document doesn't name. */
    private static JsonNode strict(JsonNode part) {
        if (!part.isObject()) {
            return part;
        }
        ObjectNode schema = JsonMapper.shared().createObjectNode();
        part.forEachEntry((key, value) -> schema.set(key, strict(value)));
        if (schema.has("properties") && !schema.has("additionalProperties")) {
            schema.put("additionalProperties", false);
        }
        if (schema.remove("nullable") == null) {
            return schema;
        }
        ObjectNode either = JsonMapper.shared().createObjectNode();
        either.putArray("anyOf").add(schema).addObject().put("type", "null");
        return either;
    }
}
