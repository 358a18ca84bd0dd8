package dev.sluice.core.lease;

/** What a node that can't renew its leases can find out about the others that do the same work. */
public interface Rivals {
    /** Whether another node renews its leases while this one can't. */
    boolean isSuperseded(String kind);

    /** Whether another node may have taken over, for all that this one can find out. */
    boolean mayBeSuperseded(String kind);
}
