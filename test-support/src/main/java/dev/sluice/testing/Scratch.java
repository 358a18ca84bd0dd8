package dev.sluice.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.springframework.util.FileSystemUtils;

/** Folders and processes that last until the test JVM ends. */
public final class Scratch {
    private static final Deque<AutoCloseable> AT_EXIT = new ConcurrentLinkedDeque<>();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> AT_EXIT.forEach(Scratch::close)));
    }

    private Scratch() {}

    public static Path folder() {
        try {
            Path folder = Files.createTempDirectory("sluice-test");
            closeAtExit(() -> delete(folder));
            return folder;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The last one in is closed first. */
    public static void closeAtExit(AutoCloseable resource) {
        AT_EXIT.push(resource);
    }

    static void delete(Path folder) {
        FileSystemUtils.deleteRecursively(folder.toFile());
    }

    private static void close(AutoCloseable resource) {
        try {
            resource.close();
        } catch (Exception e) {
            System.err.println("Could not clean up " + resource + ": " + e);
        }
    }
}
