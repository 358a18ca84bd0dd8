package dev.sluice.iot.pipeline.ingest;

import dev.sluice.core.lease.LeaseLostException;
import dev.sluice.core.loop.Loop;
import java.time.Duration;
import java.util.List;

/** The loop of one of a shard's two readers. After a failure it starts again from what it has not acknowledged. */
abstract class ShardReader implements Loop.Step {

    private static final Duration WITHOUT_LEASE = Duration.ofMillis(250);

    final GroupCursor cursor;
    private boolean interrupted = true;

    ShardReader(GroupCursor cursor) {
        this.cursor = cursor;
    }

    abstract boolean mayRead();

    /** Returns how long to rest. */
    abstract Duration readOnce();

    @Override
    public final Duration run() {
        boolean resumes = interrupted;
        interrupted = true;
        if (!mayRead()) {
            return WITHOUT_LEASE;
        }
        try {
            if (resumes) {
                restart();
            }
            Duration rest = readOnce();
            if (cursor.isCheckDue()) {
                cursor.acknowledge(List.of());
            }
            interrupted = false;
            return rest;
        } catch (LeaseLostException e) {
            // The shard is about to be released.
            return WITHOUT_LEASE;
        }
    }

    void restart() {
        cursor.restart();
    }
}
