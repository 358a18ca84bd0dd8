package dev.sluice.iot.device.catalog;

import dev.sluice.core.access.Tenant;
import dev.sluice.iot.device.DeviceId;
import java.util.Set;

/** Published in the transaction that renames a point on some devices of one tenant, for whatever refers to it by name. */
public record PointRenamed(Tenant owner, Set<DeviceId> devices, String from, String to) {}
