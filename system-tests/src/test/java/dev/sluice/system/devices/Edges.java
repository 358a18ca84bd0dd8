package dev.sluice.system.devices;

import dev.sluice.testing.Api;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;

/** What the tests of edges share. */
final class Edges {
    private Edges() {}

    static JsonNode await(Api admin, String place, Predicate<JsonNode> wanted) {
        return Site.patiently()
                .until(
                        () -> admin.all("/admin/sites").stream()
                                .filter(state -> state.get("name").asString().equals(place))
                                .findAny(),
                        found -> found.filter(wanted).isPresent())
                .orElseThrow();
    }
}
