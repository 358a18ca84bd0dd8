package dev.sluice.bulk.action;

import dev.sluice.core.access.Tenant;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** What is asked of a source. {@code params} are the tenant's, and {@code settings} and {@code secrets} the registration's. */
public record SourceRequest(Tenant tenant, JsonNode params, JsonNode settings, Map<String, String> secrets) {
    @Override
    public String toString() {
        return tenant.name();
    }
}
