package dev.sluice.iot.device.catalog;

import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.Value;

/** A point under the names that one tenant knows it by. */
public record VisiblePoint(PointId id, DeviceId device, String deviceName, String name) {

    public Value valueOf(Sample sample) {
        return Value.of(deviceName, name, sample);
    }
}
