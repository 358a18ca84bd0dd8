package dev.sluice.iot.subscription;

import dev.sluice.core.access.Tenant;
import dev.sluice.iot.catalog.PointSelector;
import java.time.Duration;
import java.util.Map;

/** A subscription's settings. {@code maxBacklog} counts values. */
public record Subscription(
        SubscriptionId id,
        Tenant tenant,
        String name,
        PointSelector points,
        DeliveryReliability deliveryReliability,
        Duration retention,
        long maxBacklog,
        Map<String, GroupSettings> groups) {}
