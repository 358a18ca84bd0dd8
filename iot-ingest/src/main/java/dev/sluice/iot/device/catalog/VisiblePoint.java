package dev.sluice.iot.device.catalog;

import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.Value;
import java.util.Comparator;

/** A point under the names that one tenant knows it by. */
public record VisiblePoint(PointId id, DeviceId device, String deviceName, String name, boolean hidesReasons) {

    public static final Comparator<VisiblePoint> BY_NAME =
            Comparator.comparing(VisiblePoint::deviceName).thenComparing(VisiblePoint::name);

    public VisiblePoint(PointId id, DeviceId device, String deviceName, String name) {
        this(id, device, deviceName, name, false);
    }

    public Value valueOf(Sample sample) {
        return Value.of(
                deviceName,
                name,
                hidesReasons ? new Sample(sample.at(), sample.value(), sample.quality(), null) : sample);
    }
}
