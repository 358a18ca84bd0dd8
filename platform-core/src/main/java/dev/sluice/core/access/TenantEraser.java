package dev.sluice.core.access;

/** Removes one part of what a tenant owns. It is called again and again, perhaps on several nodes at once. */
public interface TenantEraser {
    /** Returns whether nothing of its part is left. */
    boolean eraseSome(TenantId tenant);
}
