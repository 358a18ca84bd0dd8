package dev.sluice.iot.pipeline.ingest;

import dev.sluice.core.lease.Lease;
import java.util.function.Consumer;

/** The work of one stage. */
public interface StageProcessor {

    PipelineStage stage();

    /**
     * Returns what handles a shard's passes, on one thread, for as long as the lease lasts. A pass is acknowledged when
     * the handler returns, unless it is {@linkplain Pass#continued continued}, and read again when the handler throws, so
     * that must bear repeats. Passes may be empty.
     */
    Consumer<Pass> open(Shard shard, Lease lease);
}
