package dev.sluice.iot.alarm;

/** What a rule looks for. */
enum Condition {
    ABOVE,
    BELOW,
    EQUALS,
    STALE,
    BAD_QUALITY
}
