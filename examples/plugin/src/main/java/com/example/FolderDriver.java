package com.example;

import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.Point;
import dev.sluice.iot.driver.DeviceException;
import dev.sluice.iot.driver.Driver;
import dev.sluice.iot.driver.Fields;
import dev.sluice.iot.driver.Link;
import dev.sluice.iot.driver.Readings;
import dev.sluice.iot.driver.Scaling;
import dev.sluice.iot.driver.Session;
import dev.sluice.iot.value.Reading;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** A protocol whose device is a folder and whose points are files that hold a number, as Linux's sensors are. */
public class FolderDriver implements Driver {
    @Override
    public Set<String> protocols() {
        return Set.of("folder");
    }

    @Override
    public Map<String, Object> deviceSettings(String protocol, Fields given) {
        given.require("path", "Name the folder.");
        return Map.of("path", given.text("path", ""));
    }

    @Override
    public String linkName(String protocol, Fields settings) {
        return "folder " + settings.text("path");
    }

    @Override
    public List<String> pointColumns() {
        return List.of("file");
    }

    @Override
    public Map<String, Object> pointSettings(Fields row) {
        row.require("file", "Name the file.");
        // Only an admin names the folder, but a tenant writes the point list.
        String file = row.matching("file", "\\w[\\w.-]*", "a file's name, with no folder");
        return file == null ? Map.of() : Map.of("file", file);
    }

    @Override
    public Link link(Device first) {
        return (device, points, unsolicited) ->
                new Folder(Path.of(device.definition().settings().get("path").toString()), points);
    }

    private record Folder(Path path, List<Point> points) implements Session {
        @Override
        public void poll(Consumer<Reading> readings) throws DeviceException {
            for (Point point : points) {
                readings.accept(read(point));
            }
        }

        @Override
        public Reading read(Point point) throws DeviceException {
            if (!Files.isDirectory(path)) {
                throw DeviceException.unreachable("the folder is missing");
            }
            long now = System.currentTimeMillis();
            try {
                String text = Files.readString(
                        path.resolve(point.definition().settings().get("file").toString()));
                return Scaling.of(point.definition()).reading(point, Double.valueOf(text), now);
            } catch (IOException | NumberFormatException e) {
                return Readings.bad(point, now, "the file holds no number");
            }
        }
    }
}
