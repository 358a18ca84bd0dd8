package dev.sluice.iot.pipeline.ingest;

import dev.sluice.core.lease.Lease;

/** A stage that sees each of the recorder's passes at once, also an empty one, and keeps state between them. */
public interface ValueWatcher {

    /** Used on one thread. After it throws, the next pass is {@linkplain Pass#resumed resumed}, and repeats what was not saved. */
    interface OfShard {

        void accept(Pass pass);

        /** Commits all that it has seen, which is then acknowledged. */
        void save();
    }

    OfShard open(Shard shard, Lease lease);
}
