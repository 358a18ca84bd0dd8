package dev.sluice.iot.device;

/** Identifies a point across all devices. It outlives re-imports of the point list. */
public record PointId(long value) {}
