package dev.sluice.iot.history;

import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.PointTraits;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import tools.jackson.databind.json.JsonMapper;

/** What points' settings say of their values. */
@Component
@ConditionalOnRole({Role.API, Role.PIPELINE})
public class PointProfiles {

    private static final long LEAST_GAP = Duration.ofMinutes(5).toMillis();

    /** Less than this between polls is a slow reply or a busy poller. */
    private static final long LEAST_POLLED_GAP = Duration.ofSeconds(10).toMillis();

    /**
     * What is known of a point beside its values.
     *
     * @param quietMillis how long the point may go unreported while all is well
     * @param polled whether Sluice asks for its values, and so knows when they are due
     */
    public record Profile(
            @Nullable String unit, PointTraits traits, long quietMillis, boolean polled, boolean calculated) {
        public static final Profile UNKNOWN = new Profile(null, PointTraits.NONE, LEAST_GAP, false, false);
    }

    private final JdbcClient jdbc;
    private final JsonMapper json;

    PointProfiles(JdbcClient jdbc, JsonMapper json) {
        this.jdbc = jdbc;
        this.json = json;
    }

    public LongFunction<Profile> of(long[] points) {
        var profiles = new HashMap<Long, Profile>();
        jdbc.sql("""
  SELECT p.id, unit, traits, heartbeat_ms, poll_interval_ms, timeout_ms, p.settings ->> 'expression' IS NOT NULL AS calculated,
      link IS NOT NULL AND protocol <> 'mqtt' AS asked,
      protocol <> 'opc-ua' AND deadband IS NULL AND p.settings ->> 'cov' IS DISTINCT FROM 'true' AS each_time
  FROM points p JOIN devices d ON d.id = p.device_id WHERE p.id = ANY (?)""").param(points).query(row -> {
            profiles.put(row.getLong("id"), profileOf(row));
        });
        return point -> profiles.getOrDefault(point, Profile.UNKNOWN);
    }

    private Profile profileOf(ResultSet row) throws SQLException {
        PointTraits traits = row.getString("traits") == null
                ? PointTraits.NONE
                : json.readValue(row.getString("traits"), PointTraits.class);
        long interval = traits.pollInterval() == null
                ? row.getLong("poll_interval_ms")
                : traits.pollInterval().toMillis();
        boolean polled = row.getBoolean("asked") && !row.getBoolean("calculated");
        long quiet = polled && row.getBoolean("each_time")
                ? Math.max(LEAST_POLLED_GAP, 2 * (row.getLong("timeout_ms") + interval))
                : Math.max(LEAST_GAP, 2 * (row.getLong("heartbeat_ms") + interval));
        return new Profile(row.getString("unit"), traits, quiet, polled, row.getBoolean("calculated"));
    }
}
