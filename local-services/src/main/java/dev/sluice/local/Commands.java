package dev.sluice.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/** Finds programs and runs the short ones. */
final class Commands {
    private Commands() {}

    static Stream<Path> onPath(String program) {
        return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
                .map(folder -> Path.of(folder, program).toAbsolutePath())
                .filter(Files::isExecutable);
    }

    /** Returns what the command printed, and throws if it failed. */
    static String run(List<String> command) throws IOException {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException(output.replaceAll("\\s+", " "));
        }
        return output;
    }

    static Optional<String> attempt(String... command) {
        try {
            return Optional.of(run(List.of(command)));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    static InputStream bundled(String resource) {
        InputStream stream = Commands.class.getResourceAsStream(resource);
        if (stream == null) {
            throw new LocalServiceException(
                    "This jar holds no " + resource.substring(1)
                            + ". Install PostgreSQL and Redis, run serve with servers of your own, or build the jar on this machine without -DwithoutServers.");
        }
        return stream;
    }

    static void deleteTree(Path root) throws IOException {
        if (Files.exists(root)) {
            PathUtils.deleteDirectory(root);
        }
    }
}
