package dev.sluice.iot.driver.polling;

import dev.sluice.core.wire.WireFormat;
import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.Point;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.json.JsonMapper;

/** Keeps this poller's devices on disk, one file each, so that it can start while the centre is away. */
final class DeviceCopies {

    private static final Logger log = LoggerFactory.getLogger(DeviceCopies.class);
    private static final int VERSION = 1;

    private record Copy(int version, Device device, List<Point> points) {}

    private final Path folder;
    private final JsonMapper json = WireFormat.mapper();

    DeviceCopies(Path folder) {
        this.folder = folder;
        try {
            Files.createDirectories(folder);
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "The poller cannot create " + folder + ". Set SLUICE_DATA_DIR to a folder that it may write.", e);
        }
    }

    List<Assignment> load() throws IOException {
        var assignments = new ArrayList<Assignment>();
        for (Path file : files()) {
            try {
                Copy copy = json.readValue(file, Copy.class);
                if (copy.version() == VERSION
                        && file.equals(fileOf(copy.device().id()))) {
                    assignments.add(new Assignment(copy.device(), copy.points()));
                }
            } catch (RuntimeException e) {
                log.warn("Skipping {}, which cannot be read: {}", file, e.getMessage());
            }
        }
        return assignments;
    }

    /** A full disk must not stop polling, so a failure is only logged. */
    void save(Assignment assignment) {
        Path file = fileOf(assignment.device().id());
        Path draft = folder.resolve("draft");
        try {
            Files.write(draft, json.writeValueAsBytes(new Copy(VERSION, assignment.device(), assignment.points())));
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            log.warn("Could not save {}: {}", file, e.toString());
        }
    }

    void keepOnly(Set<DeviceId> devices) throws IOException {
        Set<Path> kept = devices.stream().map(this::fileOf).collect(Collectors.toSet());
        for (Path file : files()) {
            if (!kept.contains(file)) {
                Files.deleteIfExists(file);
            }
        }
    }

    private List<Path> files() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.toList();
        }
    }

    private Path fileOf(DeviceId device) {
        return folder.resolve(device.value() + ".json");
    }
}
