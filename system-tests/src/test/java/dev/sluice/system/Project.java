package dev.sluice.system;

import dev.sluice.testing.Programs;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Assumptions;

/** The checkout, for the tests of files that ship beside the jar. */
public final class Project {
    /** Debian's, which has the packages that .ci/run installs. */
    public static final String PYTHON = "/usr/bin/python3";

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

    /** Skips the test where {@link #PYTHON} lacks the module, as {@link #program} does. */
    public static void pythonModule(String name) {
        try {
            Programs.run(PYTHON, "-c", "import " + name);
        } catch (AssertionError | UncheckedIOException missing) {
            Assumptions.assumeTrue(System.getenv("CI") != null, name + " isn't installed");
            throw missing;
        }
    }
}
