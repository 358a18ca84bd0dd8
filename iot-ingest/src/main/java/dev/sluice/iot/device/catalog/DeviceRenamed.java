package dev.sluice.iot.device.catalog;

import dev.sluice.core.access.TenantId;

/** Published in the transaction that renames a device, which the catalog still has under its old name. */
public record DeviceRenamed(KnownDevice device, String to) {

    public String fromFor(TenantId viewer) {
        return device.nameFor(viewer);
    }

    public String toFor(TenantId viewer) {
        return device.owner().id().equals(viewer)
                ? to
                : KnownDevice.sharedName(device.owner().name(), to);
    }
}
