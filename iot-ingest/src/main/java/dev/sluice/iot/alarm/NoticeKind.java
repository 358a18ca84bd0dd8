package dev.sluice.iot.alarm;

/** What a message says of its alarms. */
enum NoticeKind {
    RAISED,
    /** Found in late values, and already over. */
    LATE,
    CLEARED
}
