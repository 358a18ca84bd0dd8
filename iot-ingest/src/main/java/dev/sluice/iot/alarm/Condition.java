package dev.sluice.iot.alarm;

/** What a rule looks for. */
enum Condition {
    ABOVE,
    BELOW,
    EQUALS,
    STALE,
    BAD_QUALITY,
    /** Of whole devices, which {@link OfflineCheck} judges by what their pollers report. */
    OFFLINE
}
