package dev.sluice.iot.alarm;

import dev.sluice.iot.device.catalog.VisiblePoint;

/** A point that a rule covers. Under {@code offline} it stands for its device. */
record WatchedPoint(AlarmRule rule, VisiblePoint point) {

    WatchKey key() {
        return new WatchKey(rule.id(), point.id().value());
    }

    /** What its alarms and shelves are stored under. */
    WatchKey alarmKey() {
        return isOfDevice() ? WatchKey.ofDevice(rule.id(), point.device()) : key();
    }

    boolean isOfDevice() {
        return trigger().condition() == Condition.OFFLINE;
    }

    Trigger trigger() {
        return rule.trigger();
    }
}
