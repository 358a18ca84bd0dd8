package dev.sluice.iot.pipeline.mirror;

import dev.sluice.core.lease.Lease;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.pipeline.ingest.Pass;
import dev.sluice.iot.pipeline.ingest.Shard;
import dev.sluice.iot.pipeline.ingest.ValueStore;
import dev.sluice.iot.value.Quality;
import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.ValueJson;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.Order;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** The {@code point_values} table. It takes only values measured later than the one it holds. */
@Component
@ConditionalOnRole({Role.API, Role.PIPELINE})
@Order(2)
public class Mirror implements ValueStore {

    private final JdbcClient jdbc;

    Mirror(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    @Override
    public Consumer<Pass> open(Shard shard, Lease lease) {
        return pass -> upsert(pass.newest());
    }

    public Map<PointId, Sample> read(Collection<PointId> points) {
        var samples = new HashMap<PointId, Sample>();
        jdbc.sql(
                        "SELECT point_id, (extract(epoch FROM measured_at) * 1000)::bigint, value, quality, reason FROM point_values WHERE point_id = ANY (?)")
                .param(points.stream().mapToLong(PointId::value).toArray())
                .query(row -> {
                    samples.put(
                            new PointId(row.getLong(1)),
                            new Sample(
                                    row.getLong(2),
                                    ValueJson.parseScalar(row.getString(3)),
                                    Quality.named(row.getString(4)).orElse(Quality.UNCERTAIN),
                                    row.getString(5)));
                });
        return samples;
    }

    private void upsert(Map<PointId, Sample> newest) {
        if (newest.isEmpty()) {
            return;
        }
        Collection<Sample> samples = newest.values();
        // The join drops values whose device was deleted while they were on their way.
        jdbc.sql("""
                INSERT INTO point_values AS held
                SELECT point_id, timestamptz 'epoch' + at * interval '1 millisecond', value::json, quality, reason
                FROM unnest(?::bigint[], ?::bigint[], ?::text[], ?::text[], ?::text[]) AS new (point_id, at, value, quality, reason)
                WHERE EXISTS (SELECT FROM points WHERE id = point_id)
                ON CONFLICT (point_id) DO UPDATE
                SET measured_at = excluded.measured_at, value = excluded.value, quality = excluded.quality, reason = excluded.reason
                WHERE held.measured_at < excluded.measured_at""")
                .param(newest.keySet().stream().mapToLong(PointId::value).toArray())
                .param(samples.stream().mapToLong(Sample::at).toArray())
                .param(samples.stream()
                        .map(sample -> ValueJson.scalar(sample.value()))
                        .toArray(String[]::new))
                .param(samples.stream()
                        .map(sample -> sample.quality().wireName())
                        .toArray(String[]::new))
                .param(samples.stream().map(Mirror::reasonOf).toArray(String[]::new))
                .update();
    }

    /** PostgreSQL's text cannot hold NUL, and a reason may quote a device. */
    private static @Nullable String reasonOf(Sample sample) {
        return sample.reason() == null ? null : sample.reason().replace('\0', ' ');
    }
}
