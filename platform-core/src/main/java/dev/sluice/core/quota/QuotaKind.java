package dev.sluice.core.quota;

public enum QuotaKind {
    POINTS,
    REDIS_BYTES,
    OPEN_UPLOADS,
    VALUES_PER_SECOND,
    PENDING_ITEMS
}
