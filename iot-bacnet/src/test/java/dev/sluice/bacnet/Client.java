package dev.sluice.bacnet;

import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantId;
import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.DeviceDefinition;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.Point;
import dev.sluice.iot.device.PointDefinition;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.driver.DeviceException;
import dev.sluice.iot.driver.Fields;
import dev.sluice.iot.driver.Session;
import dev.sluice.iot.value.Reading;
import dev.sluice.local.Ports;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;

/** The driver on a loopback socket of its own. */
final class Client implements AutoCloseable {

    static final Duration PATIENCE = Duration.ofSeconds(20);

    final List<Reading> notified = new CopyOnWriteArrayList<>();
    final int port = Ports.free();
    final BacnetDriver driver;
    private final Station station;

    Client(String bbmd) {
        station = new Station(new BacnetSettings("127.0.0.1", port, "127.255.255.255", 4_194_001, bbmd));
        driver = new BacnetDriver(station);
    }

    Point point(String type, int instance, boolean cov) {
        Map<String, Object> settings =
                driver.pointSettings(Fields.of(Map.of("objectType", type, "instance", instance, "cov", cov)));
        return new Point(
                new PointId(31L * instance + type.hashCode()),
                new PointDefinition(type + instance, null, null, null, null, true, null, null, settings));
    }

    List<Point> zones() {
        return IntStream.range(0, 60)
                .mapToObj(n -> point("analogInput", n, false))
                .toList();
    }

    Session session(Map<String, Object> settings, List<Point> points, Duration timeout) {
        Fields given = Fields.of(settings);
        var definition = new DeviceDefinition(
                "bacnet-ip",
                true,
                "default",
                "link",
                timeout,
                timeout,
                timeout,
                driver.deviceSettings("bacnet-ip", given));
        given.throwIfInvalid();
        var device = new Device(new DeviceId(1), new Tenant(new TenantId(1), "acme"), "ahu", 1, definition);
        return driver.link(device).session(device, points, notified::addAll);
    }

    static List<Reading> poll(Session session) throws DeviceException {
        var readings = new ArrayList<Reading>();
        session.poll(readings::add);
        return readings;
    }

    @Override
    public void close() {
        station.destroy();
    }
}
