package dev.sluice.core.access;

public record Tenant(TenantId id, String name) {}
