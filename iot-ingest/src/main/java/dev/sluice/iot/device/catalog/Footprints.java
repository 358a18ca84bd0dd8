package dev.sluice.iot.device.catalog;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.budget.Allowance;
import dev.sluice.core.budget.MemoryBudget;
import dev.sluice.core.budget.MemoryUse;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.stereotype.Component;

/** Each tenant's footprint, as far as this node has loaded its settings. */
@Component
@ConditionalOnRole({Role.API, Role.PIPELINE})
public class Footprints {
    private final Map<TenantId, Footprint> byTenant = new ConcurrentHashMap<>();
    private final Allowance memory;

    public Footprints(MemoryBudget budget) {
        memory = budget.of(MemoryUse.SETTINGS);
    }

    public Footprint of(TenantId tenant) {
        return byTenant.getOrDefault(tenant, Footprint.NONE);
    }

    /** What is stored is always loaded, even past the limits. */
    public void add(TenantId tenant, Footprint change) {
        byTenant.merge(tenant, change, Footprint::plus);
        memory.add(tenant, change.bytes());
    }
}
