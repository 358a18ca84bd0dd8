package dev.sluice.iot.alarm;

import dev.sluice.core.wire.WireNames;
import dev.sluice.iot.pipeline.ingest.Shard;
import dev.sluice.iot.value.ValueJson;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Keeps watches across restarts and takeovers. */
final class WatchTable {

    private final JdbcClient jdbc;
    private final Shard shard;

    WatchTable(JdbcClient jdbc, Shard shard) {
        this.jdbc = jdbc;
        this.shard = shard;
    }

    Map<WatchKey, StoredWatch> load() {
        var watches = new HashMap<WatchKey, StoredWatch>();
        jdbc.sql("SELECT * FROM alarm_watches WHERE shard = ?")
                .param(shard.index())
                .query(row -> {
                    var watch = new Watch(
                            row.getLong("watermark"),
                            row.getLong("arrived_at"),
                            row.getObject("breach_since", Long.class),
                            row.getObject("raised_at", Long.class),
                            ValueJson.parseScalar(row.getString("value")));
                    watches.put(
                            WatchKey.of(row),
                            new StoredWatch(WireNames.parse(Condition.class, row.getString("condition")), watch));
                });
        return watches;
    }

    void delete(Set<WatchKey> keys) {
        if (!keys.isEmpty()) {
            WatchKey.bind(
                            jdbc.sql(
                                    "DELETE FROM alarm_watches WHERE (rule_id, point_id) IN (SELECT * FROM unnest(?::bigint[], ?::bigint[]))"),
                            keys)
                    .update();
        }
    }

    void save(Map<WatchKey, StoredWatch> changed) {
        if (changed.isEmpty()) {
            return;
        }
        List<Watch> watches = changed.values().stream().map(StoredWatch::watch).toList();
        WatchKey.bind(jdbc.sql("""
                INSERT INTO alarm_watches (rule_id, point_id, condition, watermark, arrived_at, breach_since, raised_at, value, shard)
                SELECT new.*, (?)::int FROM unnest(?::bigint[], ?::bigint[], ?::text[], ?::bigint[], ?::bigint[], ?::bigint[], ?::bigint[], ?::text[]::json[]) AS new
                ON CONFLICT (rule_id, point_id) DO UPDATE
                SET watermark = excluded.watermark, arrived_at = excluded.arrived_at, breach_since = excluded.breach_since,
                    raised_at = excluded.raised_at, value = excluded.value""").param(shard.index()), changed.keySet())
                .param(changed.values().stream()
                        .map(stored -> WireNames.of(stored.condition()))
                        .toArray(String[]::new))
                .param(watches.stream().mapToLong(Watch::watermark).toArray())
                .param(watches.stream().mapToLong(Watch::arrivedAt).toArray())
                .param(watches.stream().map(Watch::breachSince).toArray(Long[]::new))
                .param(watches.stream().map(Watch::raisedAt).toArray(Long[]::new))
                .param(watches.stream()
                        .map(watch -> ValueJson.scalar(watch.value()))
                        .toArray(String[]::new))
                .update();
    }
}
