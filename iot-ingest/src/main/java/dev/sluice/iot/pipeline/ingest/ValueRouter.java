package dev.sluice.iot.pipeline.ingest;

import dev.sluice.core.lease.Lease;

/** The stage that hands values on. It needs no PostgreSQL, and gets a pass again after it throws. */
public interface ValueRouter {

    void route(Pass pass, Shard shard, Lease lease);
}
