package dev.sluice.iot.device;

/** Identifies a device across all tenants. */
public record DeviceId(long value) {}
