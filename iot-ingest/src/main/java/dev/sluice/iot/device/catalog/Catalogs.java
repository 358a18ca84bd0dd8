package dev.sluice.iot.device.catalog;

import dev.sluice.core.access.Labels;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.config.Changes;
import dev.sluice.core.config.ConfigVersions;
import dev.sluice.core.config.ReloadingCache;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.DeviceStore;
import dev.sluice.iot.device.PointId;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.json.JsonMapper;

/** Keeps the catalog up to date, by loading only the devices and points that changed. */
@Component
@ConditionalOnRole({Role.API, Role.PIPELINE})
public class Catalogs implements CachedSettings {
    /** Its changes are the ids of points that a push made. */
    public static final String PUSHED_POINTS = "pushed-points";

    private static final String DEVICES = """
            SELECT d.id, t.id, t.name, d.name, protocol, enabled,
                ARRAY(SELECT tenant_id FROM device_shares WHERE device_id = d.id AND tenant_id <> d.tenant_id), p.*,
                   CASE WHEN link IS NOT NULL THEN site END, d.revision,
                (SELECT coalesce(json_object_agg(substr(key, 7), value), '{}') FROM jsonb_each_text(d.settings) WHERE starts_with(key, 'label:'))
            FROM devices d JOIN tenants t ON t.id = d.tenant_id, LATERAL (
                SELECT coalesce(array_agg(id), '{}'), coalesce(array_agg(name), '{}'), coalesce(array_agg(removed), '{}'),
                    json_object_agg(name, settings ->> 'expression') FILTER (WHERE settings ->> 'expression' IS NOT NULL AND NOT removed)
                FROM points WHERE device_id = d.id) p
            """;

    private final Catalog known;
    private final ReloadingCache<Catalog> catalog;

    Catalogs(ConfigVersions versions, Footprints footprints) {
        this.known = new Catalog(footprints);
        this.catalog = versions.cache(Set.of(DeviceStore.TOPIC, PUSHED_POINTS), this::load);
    }

    /** As far as it has been loaded, without ever waiting. */
    public Catalog asLoaded() {
        return known;
    }

    /** Has the next {@link #current()} look for changes, as far as PostgreSQL answers. */
    public void expire() {
        catalog.expire();
    }

    @Override
    public void catchUp() {
        fresh();
    }

    public Catalog current() {
        return catalog.get();
    }

    /** With what other nodes changed a moment ago. It costs a query. */
    public Catalog fresh() {
        return catalog.fresh();
    }

    /** A device that the tenant owns or was given, or a 404. */
    public KnownDevice device(Viewer viewer, String name) {
        return catalog.find(known -> known.device(viewer.tenant(), name))
                .filter(viewer::sees)
                .orElseThrow(() -> Problem.notFound("device", name));
    }

    /** A point of such a device, even one that has left its list, or a 404. */
    public VisiblePoint point(Viewer viewer, String deviceName, String name) {
        KnownDevice device = device(viewer, deviceName);
        PointId id = catalog.find(known -> pointId(known.device(viewer.tenant(), deviceName), name))
                .orElseThrow(() -> Problem.notFound("point", name));
        return viewer.pointOf(device, name, id);
    }

    private static @Nullable PointId pointId(@Nullable KnownDevice device, String name) {
        return device == null
                ? null
                : device.points().getOrDefault(name, device.removedPoints().get(name));
    }

    private Catalog load(JdbcClient jdbc, Changes changes) {
        Optional<Set<Long>> devices = changes.of(DeviceStore.TOPIC);
        Optional<Set<Long>> points = changes.of(PUSHED_POINTS);
        if (devices.isEmpty() || points.isEmpty()) {
            loadDevices(jdbc.sql(DEVICES), known.ids().stream());
            return known;
        }
        if (!devices.get().isEmpty()) {
            loadDevices(
                    jdbc.sql(DEVICES + "WHERE d.id = ANY (?)").param(Changes.array(devices.get())),
                    devices.get().stream().map(DeviceId::new));
        }
        if (!points.get().isEmpty()) {
            jdbc.sql("SELECT device_id, name, id FROM points WHERE id = ANY (?) AND NOT removed")
                    .param(Changes.array(points.get()))
                    .query(row -> {
                        known.addPoint(new DeviceId(row.getLong(1)), row.getString(2), new PointId(row.getLong(3)));
                    });
        }
        return known;
    }

    /** Those of {@code expected} that the query doesn't give were deleted. */
    private void loadDevices(JdbcClient.StatementSpec query, Stream<DeviceId> expected) {
        Set<DeviceId> gone = expected.collect(Collectors.toCollection(HashSet::new));
        query.query(row -> {
            KnownDevice device = deviceOf(row);
            known.put(device);
            gone.remove(device.id());
        });
        gone.forEach(known::remove);
    }

    private static KnownDevice deviceOf(ResultSet row) throws SQLException {
        var device = new KnownDevice(
                new DeviceId(row.getLong(1)),
                new Tenant(new TenantId(row.getLong(2)), row.getString(3)),
                row.getString(4),
                row.getString(5),
                row.getString(12),
                row.getBoolean(6),
                Stream.of((Long[]) row.getArray(7).getArray())
                        .map(TenantId::new)
                        .toList(),
                new ConcurrentHashMap<>(),
                new ConcurrentHashMap<>(),
                row.getString(11) == null
                        ? Map.of()
                        : JsonMapper.shared().readValue(row.getString(11), new TypeReference<Map<String, String>>() {}),
                Map.copyOf(Labels.fromJson(row.getString(14))),
                row.getLong(13));
        Long[] ids = (Long[]) row.getArray(8).getArray();
        String[] names = (String[]) row.getArray(9).getArray();
        Boolean[] removed = (Boolean[]) row.getArray(10).getArray();
        for (int i = 0; i < ids.length; i++) {
            (removed[i] ? device.removedPoints() : device.points()).put(names[i], new PointId(ids[i]));
        }
        return device;
    }
}
