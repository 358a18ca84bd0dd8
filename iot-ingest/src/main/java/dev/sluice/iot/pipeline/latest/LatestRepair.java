package dev.sluice.iot.pipeline.latest;

import dev.sluice.core.loop.Loop;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.pipeline.ingest.Shard;
import dev.sluice.iot.pipeline.mirror.Mirror;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * Refills a lost hash from the mirror. It also does so now and then, which mends what a Redis failover lost and removes
 * deleted points.
 */
@Component
@ConditionalOnRole(Role.PIPELINE)
class LatestRepair {

    private static final Duration ROUTINE = Duration.ofMinutes(5);

    private final LatestHash hash;
    private final Mirror mirror;
    private final JdbcClient jdbc;
    private long lastRoutine = System.nanoTime();

    LatestRepair(LatestHash hash, Mirror mirror, JdbcClient jdbc) {
        this.hash = hash;
        this.mirror = mirror;
        this.jdbc = jdbc;
    }

    @Bean
    Loop latestRepairs() {
        return Loop.every("latest-repair", Duration.ofSeconds(5), this::repair);
    }

    private void repair() {
        boolean routine = System.nanoTime() - lastRoutine >= ROUTINE.toNanos();
        for (Shard shard : Shard.ALL) {
            if (routine || !hash.isComplete(shard)) {
                hash.complete(shard, () -> refill(shard));
            }
        }
        if (routine) {
            lastRoutine = System.nanoTime();
        }
    }

    private void refill(Shard shard) {
        // The hash is read first: a point exists before its first value, so one that is then missing was deleted.
        List<PointId> held = hash.points(shard);
        Set<PointId> existing = jdbc.sql("SELECT id FROM points WHERE device_id % ? = ?")
                .params(Shard.ALL.size(), shard.index())
                .query((row, n) -> new PointId(row.getLong(1)))
                .set();
        hash.forget(
                shard, held.stream().filter(point -> !existing.contains(point)).toList());
        LatestHash.chunks(List.copyOf(existing)).forEach(points -> hash.offer(shard, mirror.read(points)));
    }
}
