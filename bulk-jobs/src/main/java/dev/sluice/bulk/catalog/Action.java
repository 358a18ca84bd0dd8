package dev.sluice.bulk.catalog;

import dev.sluice.bulk.action.BulkAction;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.secret.Redactor;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** An action that is ready to run, with every default applied. */
public record Action(
        String name,
        BulkAction handler,
        boolean builtIn,
        Set<String> tenants,
        String resourceKey,
        Duration timeout,
        int maxAttempts,
        int batchSize,
        @Nullable ItemSchema itemSchema,
        JsonNode settings,
        Retry retry,
        @Nullable String orderBy,
        Secrets secrets) {

    /**
     * What must stay out of sight.
     *
     * @param named the registration's {@code secrets}
     * @param tenantsWithOwn those that have credentials of their own
     */
    public record Secrets(Map<String, String> named, Redactor redactor, Set<TenantId> tenantsWithOwn) {
        public static final Secrets NONE = new Secrets(Map.of(), Redactor.NONE, Set.of());

        @Override
        public String toString() {
            return named.keySet().toString();
        }
    }

    static final String EVERY_TENANT = "*";

    boolean isOpenTo(Tenant tenant) {
        return tenants.contains(EVERY_TENANT) || tenants.contains(tenant.name());
    }
}
