package dev.sluice.bulk.limit;

import dev.sluice.bulk.SteadyClock;
import dev.sluice.bulk.action.ItemResult;
import dev.sluice.core.access.TenantId;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Keeps calls that one thread makes one after another within a resource's limits, beside those of the partitions. */
public final class SingleCalls implements AutoCloseable {
    private static final long LOOK_EVERY_MILLIS = 20;

    private final Resources resources;
    private final TenantId tenant;
    private final ResourcePermits ofTenant;
    private final ResourcePermits ofAll;

    /** A tenant with credentials of its own is apart, as in its groups. */
    public SingleCalls(
            Permits permits, Resources resources, String resourceKey, TenantId tenant, boolean ownCredentials) {
        this.resources = resources;
        this.tenant = tenant;
        // No partition has a negative number.
        int holder = ThreadLocalRandom.current().nextInt(Integer.MIN_VALUE, 0);
        boolean apart = ownCredentials || resources.limitsOf(resourceKey).keepsApart(tenant);
        this.ofTenant = permits.open(LimitScope.ofTenants(resourceKey, apart ? tenant : null), holder, () -> {});
        this.ofAll = permits.open(LimitScope.ofEveryCall(resourceKey), holder, () -> {});
    }

    /** Returns whether the next call may start, which it may not if {@code givesUp} says so first. */
    public boolean awaitTurn(BooleanSupplier givesUp) {
        while (!givesUp.getAsBoolean()) {
            if (refresh(1) && ofTenant.admits(tenant) && ofAll.admits(tenant)) {
                for (ResourcePermits permits : List.of(ofTenant, ofAll)) {
                    permits.spend(tenant);
                    permits.signals().called(false);
                }
                return true;
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(LOOK_EVERY_MILLIS));
        }
        return false;
    }

    /** A pause that the target asks for holds for all who call it. */
    public void noteFailure(ItemResult result) {
        if (result.kind() == ItemResult.Kind.DEFERRED) {
            ofTenant.signals().askedToPause(result.retryAfter().toMillis());
        }
    }

    @Override
    public void close() {
        try {
            ofTenant.nudge();
            ofAll.nudge();
            refresh(0);
        } finally {
            ofTenant.close();
            ofAll.close();
        }
    }

    /** Returns whether the resource takes calls at all. */
    private boolean refresh(int wanted) {
        Resource limits = resources.limitsOf(ofAll.scope().resourceKey());
        long now = SteadyClock.SYSTEM.millis();
        ofTenant.refresh(
                limits.ofTenant(ofTenant.scope().tenantId()),
                new ResourcePermits.Usage(Map.of(tenant, wanted), 0, 0, 1),
                now);
        ofAll.refresh(limits, new ResourcePermits.Usage(Map.of(tenant, ofTenant.allows(tenant, wanted)), 0, 0, 1), now);
        return !limits.paused();
    }
}
