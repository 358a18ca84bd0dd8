package dev.sluice.iot.subscription;

import dev.sluice.core.access.TenantId;
import dev.sluice.iot.device.catalog.Footprints;
import dev.sluice.iot.device.catalog.TenantIndex;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Every subscription. */
public final class SubscriptionIndex extends TenantIndex<Subscription> {
    SubscriptionIndex(Footprints footprints) {
        super(footprints);
    }

    public @Nullable Subscription byId(SubscriptionId id) {
        return byKey(id.value());
    }

    public List<Subscription> live(TenantId tenant) {
        return of(tenant).stream()
                .filter(subscription -> subscription.deliveryReliability().isLive())
                .toList();
    }

    public List<Subscription> durable(TenantId tenant) {
        return of(tenant).stream()
                .filter(subscription -> subscription.deliveryReliability().isDurable())
                .toList();
    }
}
