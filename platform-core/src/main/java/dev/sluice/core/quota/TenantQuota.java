package dev.sluice.core.quota;

import dev.sluice.core.access.TenantId;

/** One quota, as the part of Sluice that enforces it sees it. */
public interface TenantQuota {
    QuotaKind kind();

    long limitOf(TenantId tenant);

    long usedBy(TenantId tenant);
}
