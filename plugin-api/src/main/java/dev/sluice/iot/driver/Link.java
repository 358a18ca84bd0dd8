package dev.sluice.iot.driver;

import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.Point;
import dev.sluice.iot.value.Reading;
import java.util.List;
import java.util.function.Consumer;

/** A connection, serial line or other path to devices. Sluice never calls it, or its sessions, concurrently. */
public interface Link extends AutoCloseable {

    /** Prepares to serve a device, without any I/O. A changed device gets a new session. */
    Session session(Device device, List<Point> points, Consumer<List<Reading>> unsolicited);

    @Override
    default void close() {}
}
