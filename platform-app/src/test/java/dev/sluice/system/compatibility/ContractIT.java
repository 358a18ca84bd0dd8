package dev.sluice.system.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.system.Project;
import dev.sluice.testing.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openapitools.openapidiff.core.OpenApiCompare;
import org.openapitools.openapidiff.core.model.ChangedOpenApi;

class ContractIT {
    private static final Path CHECKED_IN = Project.file("docs/openapi.json");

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
        ChangedOpenApi change = OpenApiCompare.fromContents(Files.readString(CHECKED_IN), served);
        assertThat(change.isIncompatible())
                .as(() -> "A breaking change. Removed: "
                        + change.getMissingEndpoints().stream()
                                .map(gone -> gone.getPathUrl())
                                .toList() + ". Changed: "
                        + change.getChangedOperations().stream()
                                .filter(one -> one.isIncompatible())
                                .map(one -> one.getPathUrl())
                                .toList())
                .isFalse();

        if (Boolean.getBoolean("updateOpenApi")) {
            Files.writeString(CHECKED_IN, served);
        }
        assertThat(served.equals(Files.readString(CHECKED_IN)))
                .as("The API has grown. Run this test with -DupdateOpenApi, and commit docs/openapi.json")
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/api/v1/values/latest", "succeeded", "deliveryReliability", "realtime"})
    void renamingARouteAFieldOrAChoiceCountsAsBreaking(String name) {
        assertThat(OpenApiCompare.fromContents(served, served.replace('"' + name + '"', '"' + name + "2\""))
                        .isIncompatible())
                .isTrue();
    }
}
