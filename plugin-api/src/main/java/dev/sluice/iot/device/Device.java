package dev.sluice.iot.device;

import dev.sluice.core.access.Tenant;

/** A stored device. Its revision moves with every change to it or to its point list. */
public record Device(DeviceId id, Tenant tenant, String name, long revision, DeviceDefinition definition) {}
