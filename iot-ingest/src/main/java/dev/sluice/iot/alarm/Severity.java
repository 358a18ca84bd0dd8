package dev.sluice.iot.alarm;

/** How urgent a rule's alarms are. */
enum Severity {
    INFO,
    WARNING,
    CRITICAL
}
