package dev.sluice.iot.driver.polling;

import dev.sluice.core.config.ConfigVersions;
import dev.sluice.core.config.ReloadingCache;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.DeviceStore;
import dev.sluice.iot.device.Point;
import dev.sluice.iot.device.PointStore;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import tools.jackson.databind.json.JsonMapper;

/** Each site's devices, as PostgreSQL has them. No call reaches beyond its site. */
@Component
@ConditionalOnRole({Role.API, Role.POLLER})
public class StoredDevices {
    private static final int POINTS_IN_A_REPLY = 5000;

    private final JdbcClient jdbc;
    private final JsonMapper json;
    private final DeviceStore devices;
    private final PointStore points;
    private final ReloadingCache<Map<String, String>> versionBySite;

    StoredDevices(JdbcClient jdbc, JsonMapper json, DeviceStore devices, PointStore points, ConfigVersions versions) {
        this.jdbc = jdbc;
        this.json = json;
        this.devices = devices;
        this.points = points;
        this.versionBySite = versions.cache(
                DeviceStore.TOPIC,
                snapshot ->
                        snapshot
                                .sql("""
                SELECT site, md5(string_agg(id || ' ' || revision, ' ' ORDER BY id))
                FROM devices WHERE link IS NOT NULL AND enabled GROUP BY site""")
                                .query((row, n) -> Map.entry(row.getString(1), row.getString(2)))
                                .list()
                                .stream()
                                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }

    public DeviceSource of(String site) {
        return new OfSite(site);
    }

    private final class OfSite implements DeviceSource {
        private final String site;

        OfSite(String site) {
            this.site = site;
        }

        @Override
        public String devicesVersion() {
            return versionBySite.get().getOrDefault(site, "");
        }

        @Override
        public void onChange(Runnable listener) {
            versionBySite.onReload(reloaded -> listener.run());
        }

        @Override
        public List<Device> devices() {
            return devices.polledAt(jdbc, site);
        }

        @Override
        public Map<Long, List<Point>> points(List<Long> wanted) {
            Set<Long> own = jdbc.sql("SELECT id FROM devices WHERE id = ANY (?) AND site = ? AND link IS NOT NULL")
                    .params(wanted.stream().mapToLong(Long::longValue).toArray(), site)
                    .query((row, n) -> row.getLong(1))
                    .set();
            var found = new HashMap<Long, List<Point>>();
            int count = 0;
            for (Iterator<Long> rest = wanted.iterator(); rest.hasNext() && count < POINTS_IN_A_REPLY; ) {
                long device = rest.next();
                List<Point> listed = own.contains(device)
                        ? points.of(new DeviceId(device)).stream()
                                .filter(point -> point.definition().expression().isEmpty())
                                .toList()
                        : List.of();
                found.put(device, listed);
                count += 1 + listed.size();
            }
            return found;
        }

        @Override
        public List<Latest> latest(long device) {
            return jdbc.sql("""
    SELECT point_id AS point, CASE WHEN quality <> 'bad' THEN value::text END AS value
    FROM point_values JOIN points p ON p.id = point_id JOIN devices d ON d.id = p.device_id WHERE d.id = ? AND site = ? AND link IS NOT NULL""").params(device, site).query(Latest.class).list();
        }

        @Override
        public void report(List<DeviceSource.Report> reports) {
            jdbc.sql("""
                    INSERT INTO device_health
                    SELECT id, error IS NULL, left(error, 500), CASE WHEN seen > 0 THEN least(to_timestamp(seen / 1000.0), now()) END, now(), left(warning, 500)
                    FROM json_to_recordset(?::json) AS report(id bigint, revision bigint, error text, seen bigint, warning text)
                    JOIN devices d USING (id, revision) WHERE site = ? AND link IS NOT NULL ORDER BY id FOR KEY SHARE OF d
                    ON CONFLICT (device_id) DO UPDATE SET online = excluded.online, last_error = excluded.last_error, reported_at = now(), warning = excluded.warning,
                        last_seen_at = greatest(device_health.last_seen_at, excluded.last_seen_at)""").params(json.writeValueAsString(reports), site).update();
        }
    }
}
