package dev.sluice.iot.subscription;

import dev.sluice.core.access.Tenant;
import dev.sluice.iot.catalog.PointSelector;
import java.time.Duration;
import java.util.Map;

/** A subscription's settings. {@code maxBacklog} counts values, and {@code changedAt} is in epoch milliseconds. */
public record Subscription(
        SubscriptionId id,
        Tenant tenant,
        String name,
        PointSelector points,
        DeliveryReliability deliveryReliability,
        Duration retention,
        long maxBacklog,
        long changedAt,
        Map<String, GroupSettings> groups) {}
