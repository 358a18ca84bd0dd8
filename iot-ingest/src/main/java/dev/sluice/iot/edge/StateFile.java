package dev.sluice.iot.edge;

import dev.sluice.iot.edge.uplink.Wire;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;

/** A small record on disk that a power cut leaves either old or new. */
record StateFile<T>(Path file, Class<T> type) {
    private static final Logger log = LoggerFactory.getLogger(StateFile.class);

    Optional<T> read() {
        try {
            return Files.exists(file) ? Optional.of(Wire.JSON.readValue(file, type)) : Optional.empty();
        } catch (JacksonException e) {
            log.error("{} can't be read, and is started anew: {}", file, e.getMessage());
            return Optional.empty();
        }
    }

    /** A full disk must not stop polling, so a failure is only logged. */
    void write(T state) {
        Path draft = file.resolveSibling(file.getFileName() + ".draft");
        try {
            Files.write(
                    draft,
                    Wire.JSON.writeValueAsBytes(state),
                    StandardOpenOption.CREATE,
                    StandardOpenOption.TRUNCATE_EXISTING,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.SYNC);
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            log.warn("Could not save {}: {}", file, e.toString());
        }
    }
}
