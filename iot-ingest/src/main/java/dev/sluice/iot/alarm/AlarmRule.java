package dev.sluice.iot.alarm;

import dev.sluice.core.access.Tenant;
import dev.sluice.iot.catalog.Footprint;
import dev.sluice.iot.catalog.PointSelector;
import dev.sluice.iot.catalog.TenantIndex;

/** A rule's settings. Its id is never reused. */
record AlarmRule(long id, Tenant tenant, String name, PointSelector points, Trigger trigger, Severity severity)
        implements TenantIndex.Row {
    /** Without its watches. */
    static Footprint footprintOf(PointSelector points) {
        return Footprint.ofBytes(1000 + points.bytes());
    }

    @Override
    public long key() {
        return id;
    }

    @Override
    public Footprint footprint() {
        return footprintOf(points);
    }
}
