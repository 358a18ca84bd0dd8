package dev.sluice.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/** The jar unpacked, with the JVM's class archive. That starts a node with two fifths less CPU time, and the drills start hundreds. */
final class UnpackedJar {
    private UnpackedJar() {}

    /** What to give {@code java} in place of {@code -jar} and the jar. The first test JVM to ask prepares it for the others. */
    static synchronized List<String> options(Path jar) {
        Path folder =
                Path.of("target", "unpacked-" + jar.toFile().lastModified()).toAbsolutePath();
        Path archive = folder.resolve("classes.jsa");
        String unpacked = folder.resolve("sluice.jar").toString();
        try (FileChannel turn = FileChannel.open(
                Path.of("target", "unpacked.lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            turn.lock();
            if (!Files.exists(archive)) {
                Programs.run(
                        Programs.JAVA,
                        "-Djarmode=tools",
                        "-jar",
                        jar.toString(),
                        "extract",
                        "--force",
                        "--destination",
                        folder.toString());
                try (Servers servers = Servers.start();
                        SluiceNode training = SluiceNode.serving(servers)
                                .jar(Path.of(unpacked))
                                .jvmOption("-XX:ArchiveClassesAtExit=" + archive)
                                .start()) {
                    training.terminate();
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return List.of("-XX:SharedArchiveFile=" + archive, "-jar", unpacked);
    }
}
