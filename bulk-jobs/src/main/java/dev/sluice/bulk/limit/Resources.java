package dev.sluice.bulk.limit;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.bulk.lifecycle.OwnQueues;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.config.ConfigVersions;
import dev.sluice.core.config.ReloadingCache;
import dev.sluice.core.wire.WireFormat;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;
import tools.jackson.databind.json.JsonMapper;

/** The limits that admins have set. */
@Component
public class Resources {

    private static final String TOPIC = "bulk-resources";

    private static final String SELECT =
            "SELECT *, (SELECT jsonb_object_agg(tenant_id, limits) FROM bulk_tenant_limits t WHERE t.resource_key = r.resource_key) AS own FROM bulk_resources r";
    private static final JsonMapper JSON = WireFormat.mapper();

    private final JdbcClient jdbc;
    private final ConfigVersions versions;
    private final OwnQueues ownQueues;
    private final ReloadingCache<Map<String, Resource>> cache;

    Resources(JdbcClient jdbc, ConfigVersions versions, OwnQueues ownQueues) {
        this.jdbc = jdbc;
        this.versions = versions;
        this.ownQueues = ownQueues;
        this.cache = versions.cache(
                TOPIC,
                snapshot -> snapshot.sql(SELECT).query(Resources::read).list().stream()
                        .collect(Collectors.toMap(Resource::resourceKey, resource -> resource)));
    }

    /** From memory, and at most a moment old. */
    public Resource limitsOf(String resourceKey) {
        Resource set = cache.ifLoaded().orElseGet(cache::get).get(resourceKey);
        return set == null ? Resource.unlimited(resourceKey) : set;
    }

    /** Reads through to the database, which also brings {@link #limitsOf} up to date. */
    public Map<String, Resource> fresh() {
        return cache.fresh();
    }

    @Transactional
    Resource change(String resourceKey, UnaryOperator<Resource> change) {
        jdbc.sql("INSERT INTO bulk_resources (resource_key, paused) VALUES (?, false) ON CONFLICT DO NOTHING")
                .param(resourceKey)
                .update();
        Resource resource = change.apply(jdbc.sql(SELECT + " WHERE resource_key = ? FOR UPDATE")
                .param(resourceKey)
                .query(Resources::read)
                .single());
        Resource.PerTenant each = requireNonNullElse(resource.perTenant(), Resource.PerTenant.NONE);
        jdbc.sql("""
                UPDATE bulk_resources
                        SET (rate_per_second, max_concurrency, paused, per_tenant, tenant_rate_per_second, tenant_max_concurrency, quota, tenant_quota)
                    = (?, ?, ?, ?, ?, ?, ?::jsonb, ?::jsonb)
                        WHERE resource_key = ?""")
                .params(Arrays.asList(
                        resource.ratePerSecond(),
                        resource.maxConcurrency(),
                        resource.paused(),
                        resource.perTenant() != null,
                        each.ratePerSecond(),
                        each.maxConcurrency(),
                        JSON.writeValueAsString(resource.quota()),
                        JSON.writeValueAsString(each.quota()),
                        resourceKey))
                .update();
        ownQueues.setResourcePaused(resource.resourceKey(), resource.paused());
        versions.bump(TOPIC);
        return resource;
    }

    /** Null deletes them. */
    @Transactional
    void setOwn(String resourceKey, TenantId tenant, Resource.@Nullable PerTenant limits) {
        change(resourceKey, UnaryOperator.identity());
        jdbc.sql("DELETE FROM bulk_tenant_limits WHERE resource_key = ? AND tenant_id = ?")
                .params(resourceKey, tenant.value())
                .update();
        if (limits != null) {
            jdbc.sql("INSERT INTO bulk_tenant_limits VALUES (?, ?, ?::jsonb)")
                    .params(resourceKey, tenant.value(), JSON.writeValueAsString(limits))
                    .update();
        }
    }

    @Transactional
    void delete(String resourceKey) {
        jdbc.sql("DELETE FROM bulk_resources WHERE resource_key = ?")
                .param(resourceKey)
                .update();
        ownQueues.setResourcePaused(resourceKey, false);
        versions.bump(TOPIC);
    }

    private static Resource read(ResultSet row, int number) throws SQLException {
        Resource.PerTenant each = new Resource.PerTenant(
                row.getObject("tenant_rate_per_second", Double.class),
                row.getObject("tenant_max_concurrency", Integer.class),
                quotaOf(row.getString("tenant_quota")));
        Map<TenantId, Resource.PerTenant> own = new HashMap<>();
        JSON.readTree(requireNonNullElse(row.getString("own"), "{}"))
                .forEachEntry((id, limits) ->
                        own.put(new TenantId(Long.parseLong(id)), JSON.treeToValue(limits, Resource.PerTenant.class)));
        return new Resource(
                row.getString("resource_key"),
                row.getObject("rate_per_second", Double.class),
                row.getObject("max_concurrency", Integer.class),
                row.getBoolean("paused"),
                row.getBoolean("per_tenant") ? each : null,
                quotaOf(row.getString("quota")),
                own);
    }

    private static @Nullable CallQuota quotaOf(@Nullable String json) {
        return json == null ? null : JSON.readValue(json, CallQuota.class);
    }

    /** A tenant is apart if it has limits or credentials of its own. */
    public LimitScope scopeOf(String resourceKey, TenantId tenant, boolean ownCredentials) {
        boolean apart = ownCredentials || limitsOf(resourceKey).keepsApart(tenant);
        return LimitScope.ofTenants(resourceKey, apart ? tenant : null);
    }
}
