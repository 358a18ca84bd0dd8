package dev.sluice.app.access;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.core.access.Labels;
import dev.sluice.core.access.Scope;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.config.ConfigVersions;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.WireNames;
import dev.sluice.local.Secrets;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/** Makes, lists and revokes tenants' keys. Only a key's digest is stored. */
@Component
public class ApiKeys {
    /** {@code key} is present only in the reply that creates it. */
    public record ApiKey(
            UUID id,
            @Nullable String name,
            Set<Scope> scopes,

            @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable
            Map<String, String> labels,

            Instant createdAt,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            String key) {}

    private final JdbcClient jdbc;
    private final ConfigVersions versions;

    ApiKeys(JdbcClient jdbc, ConfigVersions versions) {
        this.jdbc = jdbc;
        this.versions = versions;
    }

    @Transactional
    public ApiKey create(Tenant tenant, @Nullable String name, Set<Scope> scopes, Map<String, String> labels) {
        ScopeCheck.checkLimitable(labels, scopes);
        String secret = "sluice_" + Secrets.random();
        ApiKey key = jdbc.sql(
                        "INSERT INTO api_keys (id, tenant_id, sha256, name, scopes, labels) VALUES (gen_random_uuid(), ?, ?, ?, ?, ?::jsonb) RETURNING *")
                .params(Arrays.asList(
                        tenant.id().value(),
                        Digests.of(secret),
                        name,
                        scopes.stream().map(WireNames::of).toArray(String[]::new),
                        Labels.toJson(labels)))
                .query((row, n) -> read(row, secret))
                .single();
        versions.bump(Callers.TOPIC);
        return key;
    }

    public List<ApiKey> of(Tenant tenant) {
        return jdbc.sql("SELECT * FROM api_keys WHERE tenant_id = ?")
                .param(tenant.id().value())
                .query((row, n) -> read(row, null))
                .list();
    }

    @Transactional
    public void revoke(Tenant tenant, UUID id) {
        if (jdbc.sql("DELETE FROM api_keys WHERE tenant_id = ? AND id = ?")
                        .params(tenant.id().value(), id)
                        .update()
                == 0) {
            throw Problem.notFound("key", id);
        }
        versions.bump(Callers.TOPIC);
    }

    static Set<Scope> scopes(Array column) throws SQLException {
        return Stream.of((String[]) column.getArray())
                .map(name -> WireNames.parse(Scope.class, name))
                .collect(Collectors.toCollection(() -> EnumSet.noneOf(Scope.class)));
    }

    private static ApiKey read(ResultSet row, @Nullable String secret) throws SQLException {
        return new ApiKey(
                row.getObject("id", UUID.class),
                row.getString("name"),
                scopes(row.getArray("scopes")),
                Labels.fromJson(row.getString("labels")),
                row.getTimestamp("created_at").toInstant(),
                secret);
    }
}
