package dev.sluice.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** A server process that can't outlive this JVM. */
public final class Supervised {
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    private final Process supervisor;

    private Supervised(Process supervisor) {
        this.supervisor = supervisor;
    }

    /** Returns once {@code ready} holds. A server that ends first is reported with the last line of its log. */
    public static Supervised start(List<String> command, String stopSignal, Path log, BooleanSupplier ready)
            throws IOException {
        List<String> supervised = new ArrayList<>();
        try (InputStream script = Commands.bundled("supervise.bash")) {
            Collections.addAll(
                    supervised,
                    "bash",
                    "-c",
                    new String(script.readAllBytes(), UTF_8),
                    "sluice-supervisor",
                    stopSignal);
        }
        supervised.addAll(command);
        if (Files.exists(log)) {
            // It may say why the server ended.
            Files.move(log, log.resolveSibling(log.getFileName() + ".previous"), StandardCopyOption.REPLACE_EXISTING);
        }
        Process process = new ProcessBuilder(supervised)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        Supervised server = new Supervised(process);
        Instant deadline = Instant.now().plus(PATIENCE);
        while (!ready.getAsBoolean()) {
            if (!process.isAlive() || Instant.now().isAfter(deadline)) {
                server.stop();
                List<String> lines =
                        new String(Files.readAllBytes(log), UTF_8).lines().toList();
                throw new LocalServiceException("A local server did not start; see " + log + ". "
                        + (lines.isEmpty() ? "" : lines.get(lines.size() - 1)));
            }
            LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
        }
        return server;
    }

    /** Waits for the server that a killed JVM left shutting down. A reused process id shows by its later start. */
    static void awaitPredecessor(Path pidFile) throws IOException {
        try {
            Instant written = Files.getLastModifiedTime(pidFile).toInstant();
            Optional<ProcessHandle> earlier = Files.readString(pidFile)
                    .lines()
                    .limit(1)
                    .filter(pid -> pid.matches("\\d+"))
                    .flatMap(pid -> ProcessHandle.of(Long.parseLong(pid)).stream())
                    .filter(process -> process.info().command().orElse("").matches(".*(postgres|redis|valkey)[^/]*"))
                    .filter(process ->
                            process.info().startInstant().orElse(Instant.MAX).isBefore(written.plusSeconds(2)))
                    .findAny();
            earlier.ifPresent(process -> {
                process.destroy();
                process.onExit()
                        .completeOnTimeout(process, 60, TimeUnit.SECONDS)
                        .join();
            });
        } catch (NoSuchFileException e) {
            // It stopped cleanly.
        }
    }

    boolean isAlive() {
        return supervisor.isAlive();
    }

    public void stop() {
        signal("");
    }

    /** Sends a signal that ends the server, and waits until it has. */
    public void signal(String signal) {
        try (OutputStream orders = supervisor.getOutputStream()) {
            orders.write((signal + "\n").getBytes(UTF_8));
        } catch (IOException e) {
            // It has ended already.
        }
        supervisor.onExit().join();
    }
}
