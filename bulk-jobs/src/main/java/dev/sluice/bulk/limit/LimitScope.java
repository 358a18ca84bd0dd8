package dev.sluice.bulk.limit;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.redis.KeyPrefix;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Whose calls to a resource count together. The resource's own limits count every call. What the target asks for, and the
 * {@code perTenant} limits, count for each tenant that is apart, and for all other tenants as one.
 */
public record LimitScope(String resourceKey, long tenantId) {
    private static final long EVERY_CALL = -1;
    private static final long NOT_APART = 0;

    public static LimitScope ofEveryCall(String resourceKey) {
        return new LimitScope(resourceKey, EVERY_CALL);
    }

    /** Null stands for the tenants that are not apart. */
    public static LimitScope ofTenants(String resourceKey, @Nullable TenantId apart) {
        return new LimitScope(resourceKey, apart == null ? NOT_APART : apart.value());
    }

    Optional<TenantId> tenant() {
        return tenantId > NOT_APART ? Optional.of(new TenantId(tenantId)) : Optional.empty();
    }

    String redisKey(KeyPrefix stage) {
        String ofResource = stage.key("limits", KeyPrefix.escape(resourceKey));
        return tenantId == EVERY_CALL ? ofResource : ofResource + "/" + tenantId;
    }
}
