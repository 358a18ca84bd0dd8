package dev.sluice.core.metrics;

public enum Flow {
    ITEMS,
    VALUES
}
