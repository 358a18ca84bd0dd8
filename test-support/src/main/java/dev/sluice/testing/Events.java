package dev.sluice.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;

/** Collects the data of server-sent events as they arrive. */
public final class Events implements AutoCloseable {
    private final InputStream stream;
    private final List<JsonNode> received = Collections.synchronizedList(new ArrayList<>());
    private final Thread reader = new Thread(this::read, "test-events");

    Events(InputStream stream) {
        this.stream = stream;
        reader.setDaemon(true);
        reader.start();
    }

    public List<JsonNode> received() {
        return List.copyOf(received);
    }

    /** Waits for the first event that passes. */
    public JsonNode awaitEvent(Predicate<JsonNode> wanted) {
        return await().atMost(Duration.ofMinutes(1))
                .until(() -> received().stream().filter(wanted).findFirst(), Optional::isPresent)
                .orElseThrow();
    }

    public boolean hasEnded() {
        return !reader.isAlive();
    }

    private void read() {
        try {
            new BufferedReader(new InputStreamReader(stream, UTF_8))
                    .lines()
                    .filter(line -> line.startsWith("data:"))
                    .forEach(line -> received.add(Response.JSON.readTree(line.substring(5))));
        } catch (UncheckedIOException e) {
            // One side hung up, which hasEnded shows.
        }
    }

    @Override
    public void close() {
        try {
            stream.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
