package dev.sluice.bulk.limit;

import dev.sluice.bulk.lifecycle.OwnQueues;
import dev.sluice.core.config.ConfigVersions;
import dev.sluice.core.config.ReloadingCache;
import java.util.Map;
import java.util.stream.Collectors;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/** The limits that admins have set. */
@Component
public class Resources {

    private static final String TOPIC = "bulk-resources";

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
                snapshot -> snapshot.sql("SELECT * FROM bulk_resources").query(Resource.class).list().stream()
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
    void put(Resource resource) {
        jdbc.sql("""
                        INSERT INTO bulk_resources VALUES (:resourceKey, :ratePerSecond, :maxConcurrency, :paused)
                        ON CONFLICT (resource_key) DO UPDATE SET rate_per_second = excluded.rate_per_second,
                            max_concurrency = excluded.max_concurrency, paused = excluded.paused""").paramSource(resource).update();
        ownQueues.setResourcePaused(resource.resourceKey(), resource.paused());
        versions.bump(TOPIC);
    }

    @Transactional
    void delete(String resourceKey) {
        jdbc.sql("DELETE FROM bulk_resources WHERE resource_key = ?")
                .param(resourceKey)
                .update();
        ownQueues.setResourcePaused(resourceKey, false);
        versions.bump(TOPIC);
    }
}
