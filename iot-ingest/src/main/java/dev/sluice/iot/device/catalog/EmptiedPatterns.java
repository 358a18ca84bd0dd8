package dev.sluice.iot.device.catalog;

import dev.sluice.core.access.Labels;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.config.ConfigVersions;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.DeviceStore;
import dev.sluice.iot.device.DeviceTags;
import dev.sluice.iot.device.PointId;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/**
 * Undoes a change of devices or points that leaves a pattern matching nothing, if the request has asked to be told first. The
 * console does, and asks the person.
 */
@Component
@ConditionalOnRole(Role.API)
class EmptiedPatterns {

    private static final String HEADER = "Sluice-Ask-First";
    private static final int MOST_NAMED = 5;

    private final Catalogs catalogs;
    private final StoredPatterns stored;
    private final JdbcClient jdbc;

    EmptiedPatterns(Catalogs catalogs, StoredPatterns stored, JdbcClient jdbc, ConfigVersions versions) {
        this.catalogs = catalogs;
        this.stored = stored;
        this.jdbc = jdbc;
        versions.beforeCommit(DeviceStore.TOPIC, ids -> {
            if (isAsked()) {
                refuseIfAny(ids.stream().map(DeviceId::new).collect(Collectors.toSet()));
            }
        });
    }

    private static boolean isAsked() {
        return RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes request
                && "true".equals(request.getRequest().getHeader(HEADER));
    }

    private void refuseIfAny(Set<DeviceId> changed) {
        Catalog before = catalogs.fresh();
        List<String> emptied = before.viewersOf(changed).stream()
                .flatMap(viewer -> emptied(viewer, changed, before))
                .distinct()
                .toList();
        if (!emptied.isEmpty()) {
            String more = emptied.size() > MOST_NAMED ? " There are " + (emptied.size() - MOST_NAMED) + " more." : "";
            throw Problem.of(
                    409,
                    "would-match-nothing",
                    emptied.stream().limit(MOST_NAMED).collect(Collectors.joining(" ")) + more);
        }
    }

    private Stream<String> emptied(TenantId viewer, Set<DeviceId> changed, Catalog before) {
        List<VisiblePoint> after = pointsNow(viewer, changed);
        boolean ownsThem = changed.stream()
                .flatMap(id -> Stream.ofNullable(before.device(id)))
                .anyMatch(device -> device.owner().id().equals(viewer));
        return stored.of(viewer).stream()
                .flatMap(one -> one.points().unmatched(after, name -> labelsNow(viewer, name)).stream()
                        .filter(pattern ->
                                matchesOnly(changed, before.select(viewer, PointSelector.parse(List.of(pattern)))))
                        .map(pattern -> ownsThem
                                ? "The %s %s would be left with %s matching nothing."
                                        .formatted(one.holder().words, Problem.quote(one.name()), pattern.text())
                                : "Another tenant's " + one.holder().words
                                        + " would be left with a pattern that matches nothing."));
    }

    private static boolean matchesOnly(Set<DeviceId> changed, Stream<VisiblePoint> matched) {
        Set<DeviceId> devices = matched.map(VisiblePoint::device).collect(Collectors.toSet());
        return !devices.isEmpty() && changed.containsAll(devices);
    }

    private Map<String, String> labelsNow(TenantId viewer, String device) {
        return jdbc.sql("SELECT settings FROM devices WHERE tenant_id = ? AND name = ?")
                .params(viewer.value(), device)
                .query((row, n) -> DeviceTags.LABELS.in(Labels.fromJson(row.getString(1))))
                .optional()
                .orElse(Map.of());
    }

    private List<VisiblePoint> pointsNow(TenantId viewer, Set<DeviceId> devices) {
        return jdbc.sql("""
                SELECT p.id, d.id, CASE WHEN t.id <> :viewer THEN t.name || ':' ELSE '' END || d.name, p.name
                FROM devices d JOIN tenants t ON t.id = d.tenant_id JOIN points p ON p.device_id = d.id
                WHERE d.id = ANY (:devices) AND NOT removed
                    AND (t.id = :viewer OR EXISTS (SELECT FROM device_shares s WHERE s.device_id = d.id AND s.tenant_id = :viewer))""")
                .param("viewer", viewer.value())
                .param("devices", devices.stream().mapToLong(DeviceId::value).toArray())
                .query((row, n) -> new VisiblePoint(
                        new PointId(row.getLong(1)), new DeviceId(row.getLong(2)), row.getString(3), row.getString(4)))
                .list();
    }
}
