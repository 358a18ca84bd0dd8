package dev.sluice.iot.pipeline.routing;

import dev.sluice.core.lease.Lease;
import dev.sluice.iot.pipeline.ingest.Shard;
import dev.sluice.iot.subscription.Subscription;
import java.util.List;

/** One tenant's values of a pass, its subscriptions on each channel, and the lease under which the values travel. */
record Routed(TenantPass values, List<Subscription> live, List<Subscription> durable, Shard shard, Lease lease) {
    boolean isLive() {
        return !live.isEmpty();
    }

    boolean isDurable() {
        return !durable.isEmpty();
    }

    /** A failed message is logged with its payload, which would be megabytes of a tenant's values. */
    @Override
    public String toString() {
        return "values of " + values.tenant() + " on " + shard;
    }
}
