package dev.sluice.system;

import dev.sluice.testing.Programs;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Assumptions;

/** The checkout, for the tests of files that ship beside the jar. */
public final class Project {
    private Project() {}

    public static Path file(String relative) {
        return Path.of(System.getProperty("sluice.root"), relative).normalize();
    }

    /** Skips the test on a machine with none of these programs, and says so. In CI it fails instead. */
    public static Path program(String... names) {
        Optional<Path> found = Programs.find(names);
        if (found.isEmpty() && System.getenv("CI") == null) {
            System.out.println("Skipping tests that need " + names[0] + ", which isn't installed.");
            Assumptions.abort(names[0] + " isn't installed");
        }
        return found.orElseThrow(() -> new AssertionError(names[0] + " isn't installed"));
    }
}
