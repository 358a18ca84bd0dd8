package dev.sluice.bulk.catalog;

import dev.sluice.bulk.action.SourceRequest;
import dev.sluice.bulk.source.PageReader;
import dev.sluice.bulk.source.SourceType;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.problem.Problem;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A source as one tenant uses it, with every default applied. */
public record RegisteredSource(
        String name,
        SourceType type,
        String resourceKey,
        int maxAttempts,
        boolean loadFirst,
        JsonNode settings,
        Action.Secrets secrets) {

    /** A parameter that is misspelt or blank could widen the selection, so it is refused. */
    public void check(JsonNode params) {
        if (!params.isObject()) {
            throw Problem.invalid("params", "must be a JSON object of the source's parameters.");
        }
        List<String> known = type.params();
        for (String given : params.propertyNames()) {
            if (!known.contains(given) && !known.contains(given + "?")) {
                throw Problem.invalid(
                        given,
                        "is no parameter of this source, which takes "
                                + (known.isEmpty()
                                        ? "none"
                                        : String.join(", ", known).replace("?", "")) + ".");
            }
        }
        known.stream()
                .filter(name -> !name.endsWith("?") && isBlank(params.path(name)))
                .findFirst()
                .ifPresent(name -> {
                    throw Problem.invalid(name, "is required by this source, and can't be blank.");
                });
    }

    public PageReader reader(Tenant tenant, JsonNode params) {
        check(params);
        return type.reader(new SourceRequest(tenant, params, settings, secrets.named()));
    }

    /** Null where it takes no credentials. */
    public @Nullable String accountNameOf(TenantId tenant) {
        return secrets.connection() == null ? null : secrets.connection().accountNameOf(tenant);
    }

    public boolean hasOwnCredentials(TenantId tenant) {
        return secrets.connection() != null
                && secrets.connection().ownOf(tenant).isPresent();
    }

    private static boolean isBlank(JsonNode value) {
        return value.isMissingNode()
                || value.isNull()
                || value.stringValue("x").isBlank()
                || (value.isArray() && value.isEmpty());
    }
}
