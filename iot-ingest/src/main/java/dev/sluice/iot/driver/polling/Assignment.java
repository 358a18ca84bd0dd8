package dev.sluice.iot.driver.polling;

import static java.util.Objects.requireNonNull;

import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.Point;
import java.util.List;

/** All that it takes to poll one device. */
record Assignment(Device device, List<Point> points) {

    static String linkOf(Device device) {
        return requireNonNull(device.definition().link());
    }

    String link() {
        return linkOf(device);
    }
}
