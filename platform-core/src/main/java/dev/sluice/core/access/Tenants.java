package dev.sluice.core.access;

import dev.sluice.core.config.ConfigVersions;
import dev.sluice.core.config.ReloadingCache;
import dev.sluice.core.problem.Problem;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.springframework.stereotype.Component;

/** Finds tenants without a query, also while PostgreSQL is away. */
@Component
public class Tenants {
    public static final String TOPIC = "tenants";

    private record Index(Map<String, Tenant> byName, Map<TenantId, Tenant> byId) {}

    private final ReloadingCache<Index> cache;

    public Tenants(ConfigVersions versions) {
        cache = versions.cache(TOPIC, jdbc -> {
            List<Tenant> all = jdbc.sql("SELECT id, name FROM tenants")
                    .query((row, n) -> new Tenant(new TenantId(row.getLong(1)), row.getString(2)))
                    .list();
            return new Index(
                    all.stream().collect(Collectors.toMap(Tenant::name, tenant -> tenant)),
                    all.stream().collect(Collectors.toMap(Tenant::id, tenant -> tenant)));
        });
    }

    public Optional<Tenant> byName(String name) {
        return cache.find(index -> index.byName().get(name));
    }

    /** The tenant that a request names, or a 404. */
    public Tenant require(String name) {
        return byName(name).orElseThrow(() -> Problem.notFound("tenant", name));
    }

    public Tenant byId(TenantId id) {
        return cache.find(index -> index.byId().get(id)).orElseThrow(() -> Problem.notFound("tenant", id.value()));
    }

    public Collection<Tenant> all() {
        return cache.fresh().byId().values();
    }
}
