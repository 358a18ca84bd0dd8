package dev.sluice.iot.alarm;

import dev.sluice.iot.catalog.VisiblePoint;

/** A point that a rule covers. */
record Target(AlarmRule rule, VisiblePoint point) {

    WatchKey key() {
        return new WatchKey(rule.id(), point.id().value());
    }

    Trigger trigger() {
        return rule.trigger();
    }
}
