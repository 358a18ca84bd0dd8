package dev.sluice.iot.routing;

import dev.sluice.core.lease.Lease;
import dev.sluice.iot.ingest.Shard;
import dev.sluice.iot.subscription.Subscription;
import dev.sluice.iot.value.Value;
import java.util.List;
import java.util.Map;

/** One subscription's values of a pass, by the source of their ingest entry, and the lease under which they travel. */
record Routed(Subscription subscription, Map<String, List<Value>> bySource, Shard shard, Lease lease) {

    boolean isLive() {
        return subscription.deliveryReliability().isLive();
    }

    boolean isDurable() {
        return subscription.deliveryReliability().isDurable();
    }
}
