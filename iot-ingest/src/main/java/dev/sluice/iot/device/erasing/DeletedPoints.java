package dev.sluice.iot.device.erasing;

import dev.sluice.core.loop.Loop;
import dev.sluice.core.redis.RedisWatch;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.history.Compactor;
import dev.sluice.iot.pipeline.ingest.Shard;
import dev.sluice.iot.pipeline.latest.LatestHash;
import java.sql.ResultSet;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Removes the history and the latest values of deleted devices, once no value of theirs is on its way any more. */
@Component
@ConditionalOnRole(Role.PIPELINE)
class DeletedPoints {
    private static final int POINTS_AT_ONCE = 2000;
    /** Pollers and api nodes learn of a deletion well within this. */
    private static final long IN_FLIGHT_MILLIS = 10_000;

    private static final Duration REST = Duration.ofSeconds(5);

    private record Deleted(PointId point, Shard shard, long at) {}

    private final JdbcClient jdbc;
    private final Compactor history;
    private final LatestHash latest;
    private final RedisWatch redis;

    DeletedPoints(JdbcClient jdbc, Compactor history, LatestHash latest, RedisWatch redis) {
        this.jdbc = jdbc;
        this.history = history;
        this.latest = latest;
        this.redis = redis;
    }

    @Bean
    Loop deletedPointsLoop() {
        return new Loop("deleted-points", this::eraseSome);
    }

    private Duration eraseSome() {
        List<Deleted> due = jdbc.sql(
                        "SELECT point_id, device_id, deleted_at FROM deleted_points WHERE deleted_at < now() - ? * interval '1 millisecond' ORDER BY point_id LIMIT ?")
                .params(IN_FLIGHT_MILLIS, POINTS_AT_ONCE)
                .query((row, n) -> new Deleted(
                        new PointId(row.getLong(1)),
                        Shard.of(new DeviceId(row.getLong(2))),
                        row.getTimestamp(3).getTime()))
                .list();
        long[] points =
                due.stream().mapToLong(deleted -> deleted.point().value()).toArray();
        if (due.isEmpty()
                || hasValuesOnTheWay(due.stream().mapToLong(Deleted::at).max().orElseThrow())) {
            return REST;
        }
        if (!history.eraseSome(points)) {
            return Duration.ofMillis(100);
        }
        due.stream()
                .collect(Collectors.groupingBy(Deleted::shard, Collectors.mapping(Deleted::point, Collectors.toList())))
                .forEach(latest::forget);
        jdbc.sql("DELETE FROM deleted_points WHERE point_id = ANY (?)")
                .param(points)
                .update();
        return Duration.ZERO;
    }

    /** A journal row stays until every stage has finished its entry. Its source is on Redis's clock. */
    private boolean hasValuesOnTheWay(long deletedAt) {
        return Shard.ALL.stream()
                .anyMatch(shard -> jdbc.sql("SELECT FROM ingest_journal WHERE source >= ? AND source < ? LIMIT 1")
                        .params(shard.sourceAt(0), shard.sourceAt(deletedAt + redis.offsetMillis() + IN_FLIGHT_MILLIS))
                        .query(ResultSet::next));
    }
}
