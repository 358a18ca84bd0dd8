package dev.sluice.iot.catalog;

import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.config.ConfigVersions;
import dev.sluice.core.config.ReloadingCache;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.PointId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Keeps the catalog, and apart from it the shares, so that the router never waits for a reload of every point. */
@Component
@ConditionalOnRole({Role.API, Role.PIPELINE})
public class Catalogs {

    public static final String TOPIC = "devices";

    private final JdbcClient jdbc;
    private final ReloadingCache<Shares> shares;
    private final ReloadingCache<Catalog> catalog;

    Catalogs(JdbcClient jdbc, ConfigVersions versions) {
        this.jdbc = jdbc;
        this.shares = versions.cache(TOPIC, this::loadShares);
        this.catalog = versions.cache(TOPIC, this::load);
    }

    public Shares shares() {
        return shares.get();
    }

    /** Has the next {@link #shares()} look for changes, as far as PostgreSQL answers. */
    public void expireShares() {
        shares.expire();
    }

    public Catalog current() {
        return catalog.get();
    }

    /** With what other nodes changed a moment ago. It costs a query. */
    public Catalog fresh() {
        return catalog.fresh();
    }

    /** A device that the tenant owns or was given, or a 404. */
    public KnownDevice device(TenantId viewer, String name) {
        return catalog.find(known -> known.device(viewer, name)).orElseThrow(() -> Problem.notFound("device", name));
    }

    /** A point of such a device, even one that has left its list, or a 404. */
    public VisiblePoint point(TenantId viewer, String deviceName, String name) {
        KnownDevice device = device(viewer, deviceName);
        PointId id = catalog.find(known -> pointId(known.device(viewer, deviceName), name))
                .orElseThrow(() -> Problem.notFound("point", name));
        return new VisiblePoint(id, device.id(), deviceName, name);
    }

    private static @Nullable PointId pointId(@Nullable KnownDevice device, String name) {
        return device == null
                ? null
                : device.points().getOrDefault(name, device.removedPoints().get(name));
    }

    private Shares loadShares() {
        var byDevice = new HashMap<DeviceId, List<TenantId>>();
        jdbc.sql(
                        "SELECT s.device_id, s.tenant_id FROM device_shares s JOIN devices d ON d.id = s.device_id WHERE s.tenant_id <> d.tenant_id")
                .query(row -> {
                    byDevice.computeIfAbsent(new DeviceId(row.getLong(1)), device -> new ArrayList<>())
                            .add(new TenantId(row.getLong(2)));
                });
        return new Shares(byDevice);
    }

    private Catalog load() {
        var devices = new HashMap<Long, KnownDevice>();
        jdbc.sql(
                        "SELECT d.id, t.id, t.name, d.name, d.protocol, d.enabled FROM devices d JOIN tenants t ON t.id = d.tenant_id")
                .query(row -> {
                    var owner = new Tenant(new TenantId(row.getLong(2)), row.getString(3));
                    var id = new DeviceId(row.getLong(1));
                    devices.put(
                            id.value(),
                            new KnownDevice(
                                    id,
                                    owner,
                                    row.getString(4),
                                    row.getString(5),
                                    row.getBoolean(6),
                                    new HashMap<>(),
                                    new HashMap<>()));
                });
        jdbc.sql("SELECT device_id, id, name, removed FROM points").query(row -> {
            KnownDevice device = devices.get(row.getLong(1));
            if (device != null) {
                (row.getBoolean(4) ? device.removedPoints() : device.points())
                        .put(row.getString(3), new PointId(row.getLong(2)));
            }
        });
        return new Catalog(devices.values(), loadShares());
    }
}
