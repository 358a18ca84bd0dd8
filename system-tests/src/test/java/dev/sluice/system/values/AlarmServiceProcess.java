package dev.sluice.system.values;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.sluice.testing.Programs;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.json.JsonMapper;

/** The example consumer, run from its source as its README says. */
final class AlarmServiceProcess implements AutoCloseable {

    private final Process process;

    AlarmServiceProcess(Site site, ConsumerGroup group, double limit) throws IOException {
        String jackson = Stream.of(JsonMapper.class, JsonParser.class, JsonProperty.class)
                .map(type -> Path.of(URI.create(type.getProtectionDomain()
                                .getCodeSource()
                                .getLocation()
                                .toString()))
                        .toString())
                .collect(Collectors.joining(File.pathSeparator));
        var command = new ProcessBuilder(
                        Programs.JAVA,
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        jackson,
                        Path.of(System.getProperty("sluice.root"), "examples/alarm-service/AlarmService.java")
                                .toString(),
                        site.api().address() + "/api/v1" + group.path(),
                        Double.toString(limit))
                .redirectError(ProcessBuilder.Redirect.DISCARD);
        command.environment()
                .put(
                        "SLUICE_KEY",
                        site.customer()
                                .withScopes("consume")
                                .headers()
                                .get("Authorization")
                                .replace("Bearer ", ""));
        process = command.start();
    }

    /** Waits for the next lines that it prints. Until they are read, its output can fill up and stall it. */
    List<String> read(int lines) {
        return CompletableFuture.supplyAsync(
                        () -> process.inputReader(UTF_8).lines().limit(lines).toList())
                .orTimeout(Site.PATIENCE.toSeconds(), TimeUnit.SECONDS)
                .join();
    }

    /** {@code kill -9}. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
