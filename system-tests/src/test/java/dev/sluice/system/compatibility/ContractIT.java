package dev.sluice.system.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.system.Project;
import dev.sluice.testing.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openapitools.openapidiff.core.OpenApiCompare;
import org.openapitools.openapidiff.core.model.ChangedOpenApi;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

class ContractIT {

    private static final Path CHECKED_IN = Project.file("docs/openapi.json");
    private static final String SCHEMAS = "/components/schemas";

    private final String served =
            Installation.shared()
                            .node()
                            .anonymous()
                            .get("/v3/api-docs")
                            .ok()
                            .json()
                            .toPrettyString() + "\n";

    @Test
    void theApiKeepsEveryPromiseOfTheCheckedInDocument() throws IOException {
        String checkedIn = Files.readString(CHECKED_IN);
        assertThat(breaks(checkedIn, served)).as("Breaking changes").isEmpty();
        if (Boolean.getBoolean("updateOpenApi")) {
            Files.writeString(CHECKED_IN, served);
        } else {
            assertThat(served.equals(checkedIn))
                    .as("The API has grown. Run this test with -DupdateOpenApi, and commit docs/openapi.json")
                    .isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"/api/v1/values/latest", "succeeded", "deliveryReliability", "realtime"})
    void renamingARouteAFieldOrAChoiceCountsAsBreaking(String name) {
        assertThat(breaks(served, served.replace('"' + name + '"', '"' + name + "2\"")))
                .isNotEmpty();
    }

    @Test
    void aNewChoiceIsNoBreak() {
        assertThat(breaks(served, served.replace("\"realtime\"", "\"realtime\", \"sampled\"")))
                .isEmpty();
    }

    /** The schema of what a list or a map holds. */
    private static JsonNode innermost(JsonNode schema) {
        JsonNode inner = schema.has("items") ? schema.get("items") : schema.path("additionalProperties");
        return inner.isObject() ? innermost(inner) : schema;
    }

    private static List<String> breaks(String before, String after) {
        JsonNode old = JsonMapper.shared().readTree(before);
        JsonNode now = JsonMapper.shared().readTree(after);
        List<String> found = new ArrayList<>();
        // The library lets an optional field vanish, but Sluice refuses unknown ones. It also counts a new choice in a
        // reply as a break, which clients of this API must tolerate.
        old.at(SCHEMAS)
                .forEachEntry((schema, model) -> model.path("properties").forEachEntry((field, type) -> {
                    JsonNode kept = innermost(
                            now.at(SCHEMAS).path(schema).path("properties").path(field));
                    JsonNode choices = innermost(type).path("enum");
                    if (kept.isMissingNode() || !kept.path("enum").values().containsAll(choices.values())) {
                        found.add(schema + "." + field);
                    } else if (choices.isArray()) {
                        ((ObjectNode) kept).set("enum", choices);
                    }
                }));
        ChangedOpenApi change = OpenApiCompare.fromContents(before, now.toString());
        change.getMissingEndpoints().forEach(gone -> found.add(gone.getPathUrl()));
        change.getChangedOperations().stream()
                .filter(one -> one.isIncompatible())
                .forEach(one -> found.add(one.getHttpMethod() + " " + one.getPathUrl()));
        return found;
    }
}
