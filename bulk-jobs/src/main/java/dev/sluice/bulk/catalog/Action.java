package dev.sluice.bulk.catalog;

import dev.sluice.bulk.action.BulkAction;
import dev.sluice.core.access.Tenant;
import java.time.Duration;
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
        JsonNode settings) {

    static final String EVERY_TENANT = "*";

    boolean isOpenTo(Tenant tenant) {
        return tenants.contains(EVERY_TENANT) || tenants.contains(tenant.name());
    }
}
