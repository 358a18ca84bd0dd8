package dev.sluice.core.lease;

/** One node's right to one key. Epochs only grow, so a later owner always has a higher one. */
public final class Lease {
    private final String kind;
    private final String key;
    private final long epoch;
    private final Membership membership;
    private volatile boolean revoked;

    Lease(String kind, String key, long epoch, Membership membership) {
        this.kind = kind;
        this.key = key;
        this.epoch = epoch;
        this.membership = membership;
    }

    public String kind() {
        return kind;
    }

    public String key() {
        return key;
    }

    public long epoch() {
        return epoch;
    }

    /** True while no other node can own the key. It turns false during a database outage, and true again after. */
    public boolean isCurrent() {
        return !revoked && membership.isCurrent();
    }

    /** True for good once the key is known to be gone. */
    public boolean isLost() {
        return revoked || membership.isEnded();
    }

    /** Call it on learning that the key has a later owner. */
    public void revoke() {
        revoked = true;
    }

    @Override
    public String toString() {
        return kind + " " + key + " (epoch " + epoch + ")";
    }
}
