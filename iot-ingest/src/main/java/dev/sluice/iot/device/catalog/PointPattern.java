package dev.sluice.iot.device.catalog;

import org.jspecify.annotations.Nullable;

/** Selects points by name. {@code *} matches any text. */
public record PointPattern(
        @Nullable String device, @Nullable String point) {}
