package dev.sluice.system;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A peer built on somebody else's protocol stack, from the folder {@code shared} beside the checkout. */
public record Counterpart(Process process) implements AutoCloseable {

    /** Skips the test where the folder is absent. */
    public static Path file(String name) {
        Path shared = Path.of(System.getProperty("sluice.root"), "..", "shared")
                .toAbsolutePath()
                .normalize();
        assumeTrue(Files.isDirectory(shared), "There is no folder " + shared);
        return shared.resolve(name);
    }

    public static Counterpart start(Object... command) throws IOException {
        return new Counterpart(
                new ProcessBuilder(Stream.of(command).map(Object::toString).toList())
                        .redirectErrorStream(true)
                        .redirectOutput(ProcessBuilder.Redirect.appendTo(
                                Path.of("target", "counterparts.log").toFile()))
                        .start());
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
