package dev.sluice.system.devices;

import dev.sluice.system.Project;
import dev.sluice.testing.Api;
import dev.sluice.testing.Programs;
import java.util.Map;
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

    /** The environment of a process whose wall clock is off by {@code shift}, such as {@code -3d}. */
    static Map<String, String> clockOff(String shift) {
        String library = Programs.run(
                        Project.program("faketime").toString(), "-m", "-f", "+0", "printenv", "LD_PRELOAD")
                .strip();
        return Map.of(
                "LD_PRELOAD",
                library,
                "FAKETIME",
                shift,
                "FAKETIME_DONT_FAKE_MONOTONIC",
                "1",
                "FAKETIME_FORCE_MONOTONIC_FIX",
                "0");
    }
}
