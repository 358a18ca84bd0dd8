package dev.sluice.bulk.catalog;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * An action as an admin writes and reads it. {@code name} and {@code hasSecret} are ignored in a request, so that a
 * reply can be sent back.
 *
 * @param secret text; absent keeps the stored one, and JSON null clears it
 */
record Registration(
        @Nullable String name,
        @Nullable String type,
        @Nullable String url,

        @JsonInclude(JsonInclude.Include.NON_NULL) @Schema(type = "string") @Nullable
        JsonNode secret,

        @Nullable Boolean hasSecret,
        @Nullable Map<String, @Nullable String> headers,
        @Nullable Duration timeout,
        @Nullable Integer maxAttempts,
        @Nullable Integer batchSize,
        @Nullable String resourceKey,
        @Nullable List<@Nullable String> tenants,
        @Schema(type = "object") @Nullable JsonNode itemSchema,
        @Schema(type = "object") @Nullable JsonNode settings) {

    /** Stands for a header's value in replies, since headers often hold credentials. Sent back, it keeps the value. */
    static final String HIDDEN = "********";

    /** This request, with the secrets that it leaves out taken from the stored registration. */
    Registration over(String name, @Nullable Registration stored) {
        JsonNode kept = secret != null || stored == null || !Objects.equals(type, stored.type) ? secret : stored.secret;
        Map<String, @Nullable String> known = stored == null ? Map.of() : stored.headersOrNone();
        Map<String, @Nullable String> merged = new LinkedHashMap<>();
        headersOrNone()
                .forEach((header, value) -> merged.put(header, HIDDEN.equals(value) ? known.get(header) : value));
        return new Registration(
                name,
                type,
                url,
                present(kept),
                null,
                merged,
                timeout,
                maxAttempts,
                batchSize,
                resourceKey,
                tenants,
                present(itemSchema),
                present(settings));
    }

    /** Without secrets, and with the defaults that {@code action} applies, where this node knows the type. */
    Registration forReply(@Nullable Action action) {
        Map<String, @Nullable String> hidden = new LinkedHashMap<>();
        headersOrNone().keySet().forEach(header -> hidden.put(header, HIDDEN));
        boolean signed = present(secret) != null;
        return action == null
                ? new Registration(
                        name,
                        type,
                        url,
                        null,
                        signed,
                        hidden,
                        timeout,
                        maxAttempts,
                        batchSize,
                        resourceKey,
                        tenants,
                        itemSchema,
                        settings)
                : new Registration(
                        name,
                        type,
                        url,
                        null,
                        signed,
                        hidden,
                        action.timeout(),
                        action.maxAttempts(),
                        action.batchSize(),
                        action.resourceKey(),
                        tenants,
                        itemSchema,
                        settings);
    }

    /** Empty if the tenant isn't listed. */
    Optional<Registration> without(String tenant) {
        if (tenants == null || !tenants.contains(tenant)) {
            return Optional.empty();
        }
        List<@Nullable String> rest = new ArrayList<>(tenants);
        rest.removeIf(tenant::equals);
        return Optional.of(new Registration(
                name,
                type,
                url,
                secret,
                hasSecret,
                headers,
                timeout,
                maxAttempts,
                batchSize,
                resourceKey,
                rest,
                itemSchema,
                settings));
    }

    Map<String, @Nullable String> headersOrNone() {
        return headers == null ? Map.of() : headers;
    }

    static @Nullable JsonNode present(@Nullable JsonNode value) {
        return value == null || value.isNull() ? null : value;
    }
}
