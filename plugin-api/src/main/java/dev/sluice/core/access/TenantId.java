package dev.sluice.core.access;

public record TenantId(long value) {}
