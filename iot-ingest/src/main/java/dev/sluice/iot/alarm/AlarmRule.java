package dev.sluice.iot.alarm;

import dev.sluice.core.access.Tenant;
import dev.sluice.iot.catalog.PointSelector;

/** A rule's settings. Its id is never reused. */
record AlarmRule(long id, Tenant tenant, String name, PointSelector points, Trigger trigger, Severity severity) {}
