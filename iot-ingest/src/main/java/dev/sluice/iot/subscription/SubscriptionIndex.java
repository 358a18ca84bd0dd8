package dev.sluice.iot.subscription;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.TenantId;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Every subscription at one moment. */
public final class SubscriptionIndex {

    private final Map<SubscriptionId, Subscription> byId = new HashMap<>();
    private final Map<TenantId, Map<String, Subscription>> byTenant = new HashMap<>();

    SubscriptionIndex(List<Subscription> subscriptions) {
        for (Subscription subscription : subscriptions) {
            byId.put(subscription.id(), subscription);
            byTenant.computeIfAbsent(subscription.tenant().id(), tenant -> new HashMap<>())
                    .put(subscription.name(), subscription);
        }
    }

    public Collection<Subscription> all() {
        return byId.values();
    }

    public Collection<Subscription> of(TenantId tenant) {
        return byTenant.getOrDefault(tenant, Map.of()).values();
    }

    public Collection<Subscription> visibleTo(Caller caller) {
        return caller.tenantFilter().map(tenant -> of(tenant.id())).orElseGet(this::all);
    }

    public @Nullable Subscription named(TenantId tenant, String name) {
        return byTenant.getOrDefault(tenant, Map.of()).get(name);
    }

    public @Nullable Subscription byId(SubscriptionId id) {
        return byId.get(id);
    }
}
