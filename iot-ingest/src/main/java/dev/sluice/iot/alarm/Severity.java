package dev.sluice.iot.alarm;

/** How urgent a rule's alarms are. */
public enum Severity {
    INFO,
    WARNING,
    CRITICAL
}
