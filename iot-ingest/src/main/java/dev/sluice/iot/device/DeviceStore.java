package dev.sluice.iot.device;

import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.budget.RequestMemory;
import dev.sluice.core.config.ConfigVersions;
import dev.sluice.core.problem.Problem;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.json.JsonMapper;

/** Reads and changes devices.  Changes belong in a transaction. */
@Repository
public class DeviceStore {

    public static final String TOPIC = "devices";

    private static final int MOST_PER_TENANT = 50_000;

    private static final String SELECT =
            "SELECT d.*, t.name AS tenant FROM devices d JOIN tenants t ON t.id = d.tenant_id ";

    private final JdbcClient jdbc;
    private final JsonMapper json;
    private final ConfigVersions versions;

    public DeviceStore(JdbcClient jdbc, JsonMapper json, ConfigVersions versions) {
        this.jdbc = jdbc;
        this.json = json;
        this.versions = versions;
    }

    public Optional<Device> find(Tenant owner, String name) {
        return jdbc.sql(SELECT + "WHERE d.tenant_id = ? AND d.name = ?")
                .params(owner.id().value(), name)
                .query(this::device)
                .optional();
    }

    public Device require(Tenant owner, String name) {
        return find(owner, name).orElseThrow(() -> Problem.notFound("device", name));
    }

    /** The tenant's own device, or one that is shared with it, named {@code owner:name}. */
    public Device requireVisible(Tenant reader, String name) {
        int colon = name.indexOf(':');
        if (colon < 0) {
            return require(reader, name);
        }
        return jdbc.sql(
                        SELECT
                                + "JOIN device_shares s ON s.device_id = d.id WHERE s.tenant_id = ? AND t.name = ? AND d.name = ?")
                .params(reader.id().value(), name.substring(0, colon), name.substring(colon + 1))
                .query(this::device)
                .optional()
                .orElseThrow(() -> Problem.notFound("device", name));
    }

    public List<Device> ownedBy(Tenant owner) {
        return jdbc.sql(SELECT + "WHERE d.tenant_id = ?")
                .param(owner.id().value())
                .query((row, n) -> {
                    RequestMemory.hold(600);
                    return device(row, n);
                })
                .list();
    }

    public List<Device> following(Tenant owner, String template) {
        return jdbc.sql(SELECT + "WHERE d.tenant_id = ? AND d.settings ->> 'template' = ? ORDER BY d.id")
                .params(owner.id().value(), template)
                .query(this::device)
                .list();
    }

    /** The enabled devices that the pollers of a site read. */
    public List<Device> polledAt(JdbcClient snapshot, String site) {
        return snapshot.sql(SELECT + "WHERE d.site = ? AND d.enabled AND d.link IS NOT NULL")
                .param(site)
                .query(this::device)
                .list();
    }

    /** Holds off every other change to the tenant's devices, points, subscriptions and rules until the transaction ends. */
    public void lockDevicesOf(TenantId owner) {
        jdbc.sql("SELECT pg_advisory_xact_lock(hashtextextended('devices', ?))")
                .param(owner.value())
                .query(ResultSet::next);
    }

    public Device save(Tenant owner, String name, DeviceDefinition device) {
        jdbc.sql("""
                INSERT INTO devices (tenant_id, name, protocol, enabled, site, link, poll_interval_ms, timeout_ms, heartbeat_ms, settings)
                VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?::jsonb)
                ON CONFLICT (tenant_id, name) DO UPDATE SET
                  protocol = excluded.protocol, enabled = excluded.enabled, site = excluded.site, link = excluded.link,
                  poll_interval_ms = excluded.poll_interval_ms, timeout_ms = excluded.timeout_ms,
                  heartbeat_ms = excluded.heartbeat_ms, settings = excluded.settings, revision = devices.revision + 1""")
                .params(Arrays.asList(
                        owner.id().value(),
                        name,
                        device.protocol(),
                        device.enabled(),
                        device.site(),
                        device.link(),
                        device.pollInterval().toMillis(),
                        device.timeout().toMillis(),
                        device.heartbeat().toMillis(),
                        json.writeValueAsString(device.settings())))
                .update();
        Device saved = require(owner, name);
        jdbc.sql("DELETE FROM device_health WHERE device_id = ?")
                .param(saved.id().value())
                .update();
        versions.changed(TOPIC, saved.id().value());
        return saved;
    }

    public void rename(Device device, String name) {
        jdbc.sql("UPDATE devices SET name = ?, revision = revision + 1 WHERE id = ?")
                .params(name, device.id().value())
                .update();
        versions.changed(TOPIC, device.id().value());
    }

    /** Call it once, after saving new devices: every node holds all of them in memory. */
    public void checkCount(Tenant owner) {
        long count = jdbc.sql("SELECT count(*) FROM devices WHERE tenant_id = ?")
                .param(owner.id().value())
                .query(Long.class)
                .single();
        if (count > MOST_PER_TENANT) {
            throw Problem.conflict("A tenant has at most " + MOST_PER_TENANT + " devices. Delete some first.");
        }
    }

    public void share(DeviceId device, Collection<Tenant> readers) {
        versions.changed(TOPIC, device.value());
        jdbc.sql("DELETE FROM device_shares WHERE device_id = ?")
                .param(device.value())
                .update();
        jdbc.sql("INSERT INTO device_shares SELECT ?, unnest(?::bigint[])")
                .params(
                        device.value(),
                        readers.stream()
                                .mapToLong(reader -> reader.id().value())
                                .distinct()
                                .toArray())
                .update();
    }

    public boolean hasWritesUnderWay(DeviceId device) {
        return jdbc.sql(
                        "SELECT FROM point_writes WHERE device_id = ? AND status = 'pending' AND deadline > now() LIMIT 1")
                .param(device.value())
                .query(ResultSet::next);
    }

    /** Its points' history and latest values follow in the background. */
    public void delete(DeviceId device) {
        versions.changed(TOPIC, device.value());
        jdbc.sql("""
    INSERT INTO deleted_points SELECT series, d.id, d.tenant_id FROM devices d JOIN points p ON p.device_id = d.id,
        LATERAL (SELECT p.id UNION ALL SELECT unnest(ARRAY[layer, layer + 1]) FROM value_corrections WHERE point_id = p.id) ids (series)
    WHERE d.id = ? ON CONFLICT DO NOTHING""").param(device.value()).update();
        jdbc.sql("DELETE FROM devices WHERE id = ?").param(device.value()).update();
    }

    /** Reads a row that has the columns of {@code devices}, and the owner's name as {@code tenant}. */
    public Device device(ResultSet row, int number) throws SQLException {
        return new Device(
                new DeviceId(row.getLong("id")),
                new Tenant(new TenantId(row.getLong("tenant_id")), row.getString("tenant")),
                row.getString("name"),
                row.getLong("revision"),
                new DeviceDefinition(
                        row.getString("protocol"),
                        row.getBoolean("enabled"),
                        row.getString("site"),
                        row.getString("link"),
                        Duration.ofMillis(row.getLong("poll_interval_ms")),
                        Duration.ofMillis(row.getLong("timeout_ms")),
                        Duration.ofMillis(row.getLong("heartbeat_ms")),
                        json.readValue(row.getString("settings"), new TypeReference<>() {})));
    }
}
