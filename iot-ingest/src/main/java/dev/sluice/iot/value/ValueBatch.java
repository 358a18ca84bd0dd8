package dev.sluice.iot.value;

import dev.sluice.core.access.TenantId;
import dev.sluice.iot.device.DeviceId;
import java.util.List;

/** One poll or push of one device. It carries names, so that routing it needs no database. */
public record ValueBatch(
        TenantId tenant, String tenantName, DeviceId device, String deviceName, List<Reading> readings) {

    public ValueBatch with(List<Reading> others) {
        return new ValueBatch(tenant, tenantName, device, deviceName, others);
    }
}
