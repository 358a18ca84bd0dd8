package dev.sluice.iot.pipeline.ingest;

import java.time.Duration;

/** Reads a shard for the router, as soon as entries arrive. */
final class RoutingReader extends ShardReader {

    private final OwnedShard owned;
    private final ValueRouter router;

    RoutingReader(OwnedShard owned, IngestDeadLetters deadLetters, ValueRouter router) {
        super(new GroupCursor(owned, PipelineStage.ROUTER.group(), deadLetters));
        this.owned = owned;
        this.router = router;
    }

    /** It goes on through a database outage, during which no lease can be confirmed. */
    @Override
    boolean mayRead() {
        return !owned.lease().isLost();
    }

    @Override
    Duration readOnce() {
        Pass pass = cursor.next(true);
        if (!pass.entries().isEmpty()) {
            router.route(pass, owned.shard(), owned.lease());
            cursor.acknowledge(pass.entries());
        }
        return Duration.ZERO;
    }
}
