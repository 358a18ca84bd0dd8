package dev.sluice.core.lease;

/** Another node may own the key now, so the transaction must not commit. */
public final class LeaseLostException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public LeaseLostException(Lease lease) {
        super("This node no longer holds " + lease);
    }
}
