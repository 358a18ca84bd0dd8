package dev.sluice.iot.catalog;

import dev.sluice.core.access.TenantId;
import dev.sluice.iot.device.DeviceId;
import java.util.List;
import java.util.Map;

/** Which other tenants may read each device. */
public record Shares(Map<DeviceId, List<TenantId>> byDevice) {

    public static String sharedName(String owner, String device) {
        return owner + ":" + device;
    }

    public List<TenantId> of(DeviceId device) {
        return byDevice.getOrDefault(device, List.of());
    }
}
