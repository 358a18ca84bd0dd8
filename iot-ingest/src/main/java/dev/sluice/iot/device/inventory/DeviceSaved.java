package dev.sluice.iot.device.inventory;

import dev.sluice.core.access.Caller;
import dev.sluice.iot.device.Device;

/** Published, in the saving transaction, when a device is made or its settings change. */
public record DeviceSaved(Caller caller, Device device) {}
