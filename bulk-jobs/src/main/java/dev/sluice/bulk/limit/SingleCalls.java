package dev.sluice.bulk.limit;

import dev.sluice.bulk.SteadyClock;
import dev.sluice.bulk.action.ItemResult;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.loop.Loop;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Keeps calls that one thread makes one after another within a resource's limits, beside those of the partitions. */
public final class SingleCalls implements AutoCloseable {
    private static final long LOOK_EVERY_MILLIS = 20;

    /** Well within the time after which a silent holder loses its permits. */
    private static final Duration RENEW_EVERY = Duration.ofSeconds(2);

    private final Resources resources;
    private final TenantId tenant;
    private final ResourcePermits ofTenant;
    private final ResourcePermits ofAll;
    private final Loop renewal = Loop.every("permit-renewal", RENEW_EVERY, this::renew);
    private boolean calling;

    public SingleCalls(
            Permits permits, Resources resources, String resourceKey, TenantId tenant, boolean ownCredentials) {
        this.resources = resources;
        this.tenant = tenant;
        // No partition has a negative number.
        int holder = ThreadLocalRandom.current().nextInt(Integer.MIN_VALUE, 0);
        this.ofTenant = permits.open(resources.scopeOf(resourceKey, tenant, ownCredentials), holder, () -> {});
        this.ofAll = permits.open(LimitScope.ofEveryCall(resourceKey), holder, () -> {});
    }

    /** Makes the call once the limits allow it. Empty if {@code givesUp} says so first. */
    public <T> Optional<T> call(BooleanSupplier givesUp, Supplier<T> call) {
        while (!givesUp.getAsBoolean()) {
            if (tryStart()) {
                try {
                    renewal.start();
                    return Optional.of(call.get());
                } finally {
                    end();
                }
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(LOOK_EVERY_MILLIS));
        }
        return Optional.empty();
    }

    /** A pause that the target asks for holds for all who call it. */
    public void noteFailure(ItemResult result, Duration longestPause) {
        if (result.kind() == ItemResult.Kind.DEFERRED) {
            ofTenant.signals()
                    .askedToPause(Collections.min(List.of(result.retryAfter(), longestPause))
                            .toMillis());
        }
    }

    @Override
    public void close() {
        renewal.stop();
        try {
            ofTenant.nudge();
            ofAll.nudge();
            refresh(0);
        } finally {
            ofTenant.close();
            ofAll.close();
        }
    }

    private synchronized boolean tryStart() {
        calling = refresh(1) && ofTenant.admits(tenant) && ofAll.admits(tenant);
        if (calling) {
            for (ResourcePermits permits : List.of(ofTenant, ofAll)) {
                permits.spend(tenant);
                permits.signals().called(false);
            }
        }
        return calling;
    }

    private synchronized void end() {
        calling = false;
    }

    private synchronized void renew() {
        if (calling) {
            refresh(0);
        }
    }

    /** Returns whether the resource takes calls at all. */
    private boolean refresh(int wanted) {
        Resource limits = resources.limitsOf(ofAll.scope().resourceKey());
        long now = SteadyClock.SYSTEM.millis();
        int open = calling ? 1 : 0;
        ofTenant.refresh(
                limits.ofTenant(ofTenant.scope().tenantId()),
                new ResourcePermits.Usage(Map.of(tenant, wanted), open, open, 1),
                now);
        ofAll.refresh(
                limits, new ResourcePermits.Usage(Map.of(tenant, ofTenant.allows(tenant, wanted)), open, open, 1), now);
        return !limits.paused();
    }
}
