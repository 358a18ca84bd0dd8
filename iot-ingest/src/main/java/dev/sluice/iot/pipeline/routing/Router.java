package dev.sluice.iot.pipeline.routing;

import dev.sluice.core.lease.Lease;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.catalog.Catalogs;
import dev.sluice.iot.pipeline.ingest.Pass;
import dev.sluice.iot.pipeline.ingest.Shard;
import dev.sluice.iot.pipeline.ingest.ValueRouter;
import dev.sluice.iot.pipeline.latest.LatestHash;
import dev.sluice.iot.subscription.Subscriptions;
import org.springframework.integration.channel.DirectChannel;
import org.springframework.messaging.support.GenericMessage;
import org.springframework.stereotype.Component;

/** The router stage: it feeds ingest entries to the flow. */
@Component
@ConditionalOnRole(Role.PIPELINE)
class Router implements ValueRouter {

    record OwnedPass(Pass pass, Shard shard, Lease lease) {
        /** Short, like {@link Routed#toString}. */
        @Override
        public String toString() {
            return "a pass of " + shard;
        }
    }

    private final DirectChannel ingestPasses;
    private final LatestHash latest;
    private final Subscriptions subscriptions;
    private final Catalogs catalogs;

    Router(DirectChannel ingestPasses, LatestHash latest, Subscriptions subscriptions, Catalogs catalogs) {
        this.catalogs = catalogs;
        this.subscriptions = subscriptions;
        this.ingestPasses = ingestPasses;
        this.latest = latest;
    }

    @Override
    public void route(Pass pass, Shard shard, Lease lease) {
        if (pass.announcesNewSettings()) {
            subscriptions.expire();
            catalogs.expire();
        }
        // Stored before it is published, so a client that subscribes and then takes a snapshot misses nothing.
        latest.offer(shard, pass.newest());
        ingestPasses.send(new GenericMessage<>(new OwnedPass(pass, shard, lease)));
    }
}
