package dev.sluice.iot.edge.spool;

import dev.sluice.iot.value.ValueBatch;
import java.util.List;

/** Where a poller's values go. */
public interface Outlet {
    /** Returns at once. The values are timed by this node's clock. */
    void offer(ValueBatch polled);

    /**
     * Returns once the values can't be lost, and otherwise throws.
     *
     * @param stamped timed by this node's clock
     * @param stated timed by their senders
     */
    void store(List<ValueBatch> stamped, List<ValueBatch> stated);
}
