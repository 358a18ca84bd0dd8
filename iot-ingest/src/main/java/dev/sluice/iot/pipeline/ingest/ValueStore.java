package dev.sluice.iot.pipeline.ingest;

import dev.sluice.core.lease.Lease;
import java.util.function.Consumer;

/** A stage that writes a second's values to PostgreSQL at once: history, the mirror or the archive. */
public interface ValueStore {

    /** Returns what stores a shard's passes for as long as the lease lasts. It gets a pass again after it throws, and must bear repeats. */
    Consumer<Pass> open(Shard shard, Lease lease);
}
