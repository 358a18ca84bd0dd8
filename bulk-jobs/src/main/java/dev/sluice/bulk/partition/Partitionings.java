package dev.sluice.bulk.partition;

import dev.sluice.core.config.ConfigVersions;
import dev.sluice.core.config.ReloadingCache;
import dev.sluice.core.lease.Lease;
import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/** Stores the partitioning, and knows which partitions need an owner. */
@Component
public class Partitionings {

    public static final String LEASE_KIND = "partition";

    private static final String TOPIC = "bulk-partitioning";

    private final JdbcClient jdbc;
    private final ConfigVersions versions;
    private final ReloadingCache<Partitioning> cache;

    Partitionings(JdbcClient jdbc, ConfigVersions versions) {
        this.jdbc = jdbc;
        this.versions = versions;
        this.cache = versions.cache(
                TOPIC,
                snapshot -> snapshot.sql("SELECT * FROM bulk_partitioning")
                        .query(Partitioning.class)
                        .single());
    }

    public static int partitionOf(Lease lease) {
        return Integer.parseInt(lease.key());
    }

    /** From memory, and at most a moment old. */
    public Partitioning current() {
        return cache.ifLoaded().orElseGet(cache::get);
    }

    public Partitioning fresh() {
        return cache.fresh();
    }

    /** Those below the count, and those above it that still have groups to finish, in order. */
    public List<Integer> active() {
        return jdbc.sql("""
                        SELECT generate_series(0, count - 1) FROM bulk_partitioning
                        UNION SELECT partition FROM task_groups
                        WHERE partition >= (SELECT count FROM bulk_partitioning) AND finished_at IS NULL
                        UNION SELECT partition FROM task_slices WHERE partition >= (SELECT count FROM bulk_partitioning)
                        ORDER BY 1""").query((row, n) -> row.getInt(1)).list();
    }

    @Transactional
    void put(Partitioning partitioning) {
        jdbc.sql("UPDATE bulk_partitioning SET count = :count, min_workers = :minWorkers, max_workers = :maxWorkers")
                .paramSource(partitioning)
                .update();
        versions.bump(TOPIC);
    }
}
