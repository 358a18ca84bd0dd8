package dev.sluice.bulk.run;

import dev.sluice.bulk.catalog.Action;
import dev.sluice.bulk.dispatch.PartitionConsumer;
import dev.sluice.core.lease.Lease;

/** A group that this node is running, as the partition's launcher and the group's own thread share it. */
final class Run {

    final Admission.Candidate group;
    final Action action;
    final Lease lease;
    final PartitionConsumer consumer;

    /** Turns false for a pause, a cancel or a handover, and true again for a resume that comes in time. */
    volatile boolean wanted = true;

    volatile boolean idle;

    Run(Admission.Candidate group, Action action, Lease lease, PartitionConsumer consumer) {
        this.group = group;
        this.action = action;
        this.lease = lease;
        this.consumer = consumer;
    }

    void want(boolean now) {
        if (wanted != now) {
            wanted = now;
            consumer.wake();
        }
    }
}
