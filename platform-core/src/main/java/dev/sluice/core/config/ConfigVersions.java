package dev.sluice.core.config;

import dev.sluice.core.database.DatabaseWatch;
import dev.sluice.core.loop.Loop;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Counts the changes to each topic of settings, and reloads the caches that have fallen behind. */
@Component
public class ConfigVersions {
    private final JdbcClient jdbc;
    private final BooleanSupplier databaseIsAway;
    private final List<ReloadingCache<?>> caches = new CopyOnWriteArrayList<>();

    @Autowired
    ConfigVersions(JdbcClient jdbc, DatabaseWatch database) {
        this(jdbc, database::isAway);
    }

    ConfigVersions(JdbcClient jdbc, BooleanSupplier databaseIsAway) {
        this.databaseIsAway = databaseIsAway;
        this.jdbc = jdbc;
    }

    /** Call it in the transaction that makes the change, as late as you can: it locks the topic's row. */
    public void bump(String topic) {
        jdbc.sql(
                        "INSERT INTO config_versions VALUES (?, 1) ON CONFLICT (topic) DO UPDATE SET version = config_versions.version + 1")
                .param(topic)
                .update();
        Runnable expire =
                () -> caches.stream().filter(cache -> cache.follows(topic)).forEach(ReloadingCache::expire);
        if (TransactionSynchronizationManager.isSynchronizationActive()) {
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void afterCommit() {
                    expire.run();
                }
            });
        } else {
            expire.run();
        }
    }

    public <T> ReloadingCache<T> cache(String topic, Supplier<T> loader) {
        return cache(Set.of(topic), loader);
    }

    public <T> ReloadingCache<T> cache(Set<String> topics, Supplier<T> loader) {
        ReloadingCache<T> cache = new ReloadingCache<>(topics, this::read, loader, databaseIsAway);
        caches.add(cache);
        return cache;
    }

    public void refreshCaches() {
        Map<String, Long> versions = read();
        Loop.forEach(caches, cache -> cache.refresh(versions));
    }

    @Bean
    Loop configRefresh() {
        return Loop.every("config-refresh", Duration.ofMillis(250), this::refreshCaches);
    }

    private Map<String, Long> read() {
        Map<String, Long> versions = new HashMap<>();
        jdbc.sql("SELECT topic, version FROM config_versions").query(row -> {
            versions.put(row.getString(1), row.getLong(2));
        });
        return versions;
    }
}
