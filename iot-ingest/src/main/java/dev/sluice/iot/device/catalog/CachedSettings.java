package dev.sluice.iot.device.catalog;

import dev.sluice.core.access.TenantId;
import java.util.Collection;

/** A cache whose content counts in {@link Footprints}. */
public interface CachedSettings {
    /** Loads and counts every committed change. */
    void catchUp();

    /** What it would come to hold for new points of a tenant's own device. */
    default Footprint ofNewPoints(TenantId tenant, String device, Collection<String> names) {
        return Footprint.NONE;
    }
}
