package dev.sluice.core.quota;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.config.ConfigVersions;
import dev.sluice.core.config.ReloadingCache;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.WireNames;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/** What admins have set, from memory. */
@Component
public class Quotas {
    private static final String TOPIC = "quotas";

    private final JdbcClient jdbc;
    private final ConfigVersions versions;
    private final ReloadingCache<Map<TenantId, Map<QuotaKind, Long>>> cache;

    Quotas(JdbcClient jdbc, ConfigVersions versions) {
        this.jdbc = jdbc;
        this.versions = versions;
        this.cache = versions.cache(TOPIC, Quotas::load);
    }

    public long limit(TenantId tenant, QuotaKind kind, long byDefault) {
        return cache.get().getOrDefault(tenant, Map.of()).getOrDefault(kind, byDefault);
    }

    /** It costs a query. */
    public Map<QuotaKind, Long> setFor(TenantId tenant) {
        return cache.fresh().getOrDefault(tenant, Map.of());
    }

    @Transactional
    public void replace(TenantId tenant, Map<QuotaKind, Long> limits) {
        // First, so that two edits take turns.
        versions.bump(TOPIC);
        jdbc.sql("DELETE FROM tenant_quotas WHERE tenant_id = ?")
                .param(tenant.value())
                .update();
        limits.forEach((kind, most) -> jdbc.sql("INSERT INTO tenant_quotas VALUES (?, ?, ?)")
                .params(tenant.value(), WireNames.of(kind), most)
                .update());
    }

    /** {@code quota} names it with its amount, and {@code remedy} is a sentence. */
    public static Problem exceeded(String quota, String remedy) {
        return Problem.of(
                429, "quota-exceeded", "This would take the tenant past its quota of " + quota + ". " + remedy);
    }

    private static Map<TenantId, Map<QuotaKind, Long>> load(JdbcClient jdbc) {
        var byTenant = new HashMap<TenantId, Map<QuotaKind, Long>>();
        jdbc.sql("SELECT tenant_id, kind, most FROM tenant_quotas").query(row -> {
            byTenant.computeIfAbsent(new TenantId(row.getLong(1)), tenant -> new EnumMap<>(QuotaKind.class))
                    .put(WireNames.parse(QuotaKind.class, row.getString(2)), row.getLong(3));
        });
        return byTenant;
    }
}
