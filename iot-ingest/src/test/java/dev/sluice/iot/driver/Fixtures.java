package dev.sluice.iot.driver;

import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantId;
import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.DeviceDefinition;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.Point;
import dev.sluice.iot.device.PointDefinition;
import dev.sluice.iot.device.PointId;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Devices and points as a driver is handed them. */
public final class Fixtures {

    private Fixtures() {}

    public static Device device(Driver driver, Map<String, Object> body, Duration timeout) {
        Fields fields = Fields.of(body);
        String protocol = fields.text("protocol", "");
        Map<String, Object> settings = driver.deviceSettings(protocol, fields);
        fields.throwIfInvalid();
        var definition = new DeviceDefinition(
                protocol, true, "default", "link", Duration.ofSeconds(1), timeout, Duration.ofMinutes(1), settings);
        return new Device(new DeviceId(1), new Tenant(new TenantId(1), "acme"), "device", 1, definition);
    }

    /** The columns are written as {@code table=holding address=0}; they also serve as the point's name. */
    public static Point point(Driver driver, String columns) {
        Fields row = Fields.of(Stream.of(("addressing=wire " + columns).split(" "))
                .collect(Collectors.toMap(pair -> pair.split("=")[0], pair -> pair.split("=")[1])));
        var definition = new PointDefinition(
                columns,
                null,
                row.decimal("scale"),
                row.decimal("offset"),
                row.decimal("deadband"),
                true,
                row.decimal("min"),
                row.decimal("max"),
                driver.pointSettings(row));
        row.throwIfInvalid();
        return new Point(new PointId(columns.hashCode()), definition);
    }
}
