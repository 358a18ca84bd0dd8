package dev.sluice.iot.subscription;

import dev.sluice.core.access.Tenant;
import dev.sluice.iot.device.catalog.Footprint;
import dev.sluice.iot.device.catalog.PointSelector;
import dev.sluice.iot.device.catalog.TenantIndex;
import java.time.Duration;
import java.util.Map;

/** A subscription's settings. {@code maxBacklog} counts values, and {@code changedAt} is in epoch milliseconds on Redis's clock, as entries' arrivals are. */
public record Subscription(
        SubscriptionId id,
        Tenant tenant,
        String name,
        PointSelector points,
        DeliveryReliability deliveryReliability,
        Duration retention,
        long maxBacklog,
        long changedAt,
        Map<String, GroupSettings> groups)
        implements TenantIndex.Row {

    /** Most of it is the group's gauges. */
    static final Footprint GROUP = Footprint.ofBytes(4000);

    static Footprint footprintOf(PointSelector points) {
        return Footprint.ofBytes(1000 + points.bytes());
    }

    @Override
    public long key() {
        return id.value();
    }

    @Override
    public Footprint footprint() {
        return footprintOf(points).plus(Footprint.ofBytes(GROUP.bytes() * groups.size()));
    }
}
