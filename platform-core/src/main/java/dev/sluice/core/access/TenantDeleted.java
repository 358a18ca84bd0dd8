package dev.sluice.core.access;

/** Published in the transaction that deletes a tenant, for whatever refers to it by name. */
public record TenantDeleted(String name) {}
