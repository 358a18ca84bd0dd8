package dev.sluice.core.access;

/** What a tenant's key may do. */
public enum Scope {
    READ,
    SUBMIT,
    INGEST,
    CONSUME,
    CONFIGURE,
    CONTROL,
    /** Acknowledging and shelving alarms, which {@link #CONFIGURE} allows too. */
    ACKNOWLEDGE
}
