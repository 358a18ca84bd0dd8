package dev.sluice.core.lease;

import java.util.Set;

/** Work that is divided by key, with one owner for each. */
public interface LeaseHolder {
    /** Every key that should have an owner, on any node. Asked each second; if it throws, nothing changes. */
    Set<String> keys();

    /** Starts work on a key, and returns soon. If it throws, the lease is given back. */
    void acquired(Lease lease);

    /**
     * Stops work on a key, on a thread of its own. Unless {@link Lease#isLost()}, the lease holds until this returns,
     * so work in flight can be finished and committed.
     */
    void released(Lease lease);

    /**
     * Whether the work needs both servers. If so, a node that can't reach Redis gives its keys up, and the work starts over
     * under a new lease when PostgreSQL may have lost commits.
     */
    default boolean needsBothServers() {
        return true;
    }
}
