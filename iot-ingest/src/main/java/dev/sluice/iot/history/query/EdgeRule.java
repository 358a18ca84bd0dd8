package dev.sluice.iot.history.query;

/** What a counter is taken to have shown at a bucket's edge. */
public enum EdgeRule {
    LAST,
    INTERPOLATE
}
