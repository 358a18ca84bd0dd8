package dev.sluice.iot.pipeline.push;

import dev.sluice.core.access.TenantId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The values that this node may take from each tenant before it tells Redis, which spares a busy sender a wait for each push. */
final class Advances {
    /** Of what is left of a burst, so that several nodes together go little past it. */
    private static final int PARTS = 8;

    private static final class Advance {
        long quota;
        long granted;
        long taken;
    }

    private final Map<TenantId, Advance> byTenant = new HashMap<>();

    /** An advance holds only under the quota that it was granted by. */
    synchronized boolean take(TenantId tenant, long quota, long values) {
        Advance advance = byTenant.get(tenant);
        if (advance == null || advance.quota != quota || advance.taken + values > advance.granted) {
            return false;
        }
        advance.taken += values;
        return true;
    }

    synchronized void grant(TenantId tenant, long quota, long leftOfBurst) {
        Advance advance = byTenant.computeIfAbsent(tenant, any -> new Advance());
        advance.quota = quota;
        advance.granted = leftOfBurst / PARTS;
    }

    /** Returns what was taken since the last call, which the caller must now count. */
    synchronized long settle(TenantId tenant) {
        Advance advance = byTenant.getOrDefault(tenant, new Advance());
        long taken = advance.taken;
        advance.granted -= taken;
        advance.taken = 0;
        return taken;
    }

    /** Withdraws the advances that are not in use, and returns the tenants of the others. */
    synchronized List<TenantId> withdrawUnused() {
        byTenant.values().removeIf(advance -> advance.taken == 0);
        return List.copyOf(byTenant.keySet());
    }
}
