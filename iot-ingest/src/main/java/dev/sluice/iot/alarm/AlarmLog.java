package dev.sluice.iot.alarm;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.Labels;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.DeviceTags;
import dev.sluice.iot.device.catalog.DeviceRenamed;
import dev.sluice.iot.device.catalog.PointRenamed;
import dev.sluice.iot.device.catalog.VisiblePoint;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.event.EventListener;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Finds alarms, and records what operators do about them. */
@Component
@ConditionalOnRole(Role.API)
public class AlarmLog {

    enum AlarmOrder {
        NEWEST,
        SEVERITY
    }

    record AlarmCounts(long total, long unacknowledged, long critical, long warning, long info) {}

    private static final String RANK = "array_position(ARRAY['info', 'warning', 'critical'], severity)";

    /** A cursor of the newest first has no rank. */
    private record Position(long raisedAt, UUID id, int rank) {
        static final Position START = new Position(Long.MAX_VALUE, new UUID(0, 0), Integer.MAX_VALUE);

        static Position parse(String text) {
            String[] parts = text.split(" ", 3);
            return new Position(
                    Long.parseLong(parts[0]),
                    UUID.fromString(parts[1]),
                    parts.length < 3 ? 0 : Integer.parseInt(parts[2]));
        }
    }

    private final JdbcClient jdbc;

    AlarmLog(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    Page<Alarm> list(AlarmFilter.Where where, AlarmOrder order, PageRequest page) {
        Position after = page.after(Position::parse).orElse(Position.START);
        boolean ranked = order == AlarmOrder.SEVERITY;
        String beyond =
                ranked ? "(" + RANK + ", raised_at, id) < (" + after.rank() + ", ?, ?)" : "(raised_at, id) < (?, ?)";
        String sorted = " ORDER BY " + (ranked ? RANK + " DESC, " : "") + "raised_at DESC, id DESC";
        List<Alarm> alarms = jdbc.sql("WITH a AS (SELECT * FROM alarms WHERE " + where.sql() + " AND " + beyond + sorted
                        + " LIMIT ?)" + Alarm.SELECT + sorted)
                .params(where.parameters())
                .params(after.raisedAt(), after.id(), page.fetchSize())
                .query((row, n) -> Alarm.of(row))
                .list();
        return page.page(
                alarms,
                alarm -> alarm.raisedAt().toEpochMilli() + " " + alarm.id()
                        + (ranked ? " " + rankOf(alarm.severity()) : ""));
    }

    AlarmCounts count(AlarmFilter.Where where) {
        return jdbc.sql("""
                SELECT count(*) AS total, count(*) FILTER (WHERE acknowledged_at IS NULL) AS unacknowledged,
                       count(*) FILTER (WHERE severity = 'critical') AS critical, count(*) FILTER (WHERE severity = 'warning') AS warning,
                       count(*) FILTER (WHERE severity = 'info') AS info
                FROM alarms WHERE\s""" + where.sql())
                .params(where.parameters())
                .query(AlarmCounts.class)
                .single();
    }

    Set<UUID> existing(Caller caller, Collection<UUID> ids) {
        return jdbc.sql(
                        "SELECT id FROM alarms WHERE id = ANY (?::uuid[]) AND tenant_id = coalesce(?, tenant_id) AND (NOT ? OR "
                                + AlarmFilter.LABELLED + ")")
                .param(texts(ids))
                .param(caller.tenantIdOrNull())
                .params(caller.isLimited(), Labels.toJson(DeviceTags.LABELS.asSettings(caller.labels())))
                .query((row, n) -> row.getObject(1, UUID.class))
                .set();
    }

    Optional<Alarm> find(Caller caller, UUID id) {
        return existing(caller, List.of(id)).stream()
                .findAny()
                .flatMap(same -> jdbc.sql("WITH a AS (SELECT * FROM alarms WHERE id = ?)" + Alarm.SELECT)
                        .param(id)
                        .query((row, n) -> Alarm.of(row).shownTo(caller))
                        .optional());
    }

    /** The most severe of those on these points and on their devices. */
    public List<Alarm> active(TenantId tenant, List<VisiblePoint> points, int most) {
        return jdbc.sql(
                        "WITH a AS (SELECT * FROM alarms WHERE tenant_id = ? AND cleared_at IS NULL AND point_id = ANY (?) AND "
                                + AlarmFilter.UNHELD_OR_OFFLINE + " ORDER BY " + RANK + " DESC, raised_at DESC LIMIT ?)"
                                + Alarm.SELECT + "ORDER BY " + RANK + " DESC, raised_at DESC")
                .params(
                        tenant.value(),
                        points.stream()
                                .flatMapToLong(point -> LongStream.of(
                                        point.id().value(), -point.device().value()))
                                .distinct()
                                .toArray(),
                        most)
                .query((row, n) -> Alarm.of(row))
                .list();
    }

    @EventListener
    void followRename(DeviceRenamed rename) {
        for (TenantId viewer : rename.device().viewers()) {
            jdbc.sql("UPDATE alarms SET device = ? WHERE tenant_id = ? AND device = ? AND " + AlarmFilter.DEVICE
                            + " = ?")
                    .params(
                            rename.toFor(viewer),
                            viewer.value(),
                            rename.fromFor(viewer),
                            rename.device().id().value())
                    .update();
        }
    }

    /** The first acknowledgement's time and name stand. A later one can still add a note. */
    void acknowledge(Collection<UUID> ids, String actor, @Nullable String note) {
        jdbc.sql("""
                UPDATE alarms SET acknowledged_at = coalesce(acknowledged_at, now()), note = coalesce(?, note),
                    acknowledged_by = CASE WHEN acknowledged_at IS NULL THEN ? ELSE acknowledged_by END,
                    acknowledged_key_name = CASE WHEN acknowledged_at IS NULL THEN key_name(?) ELSE acknowledged_key_name END
                WHERE id = ANY (?::uuid[])""").param(note).params(actor, actor).param(texts(ids)).update();
    }

    /** Past alarms keep the names that they were raised under. */
    @EventListener
    void followRename(PointRenamed rename) {
        jdbc.sql("""
                UPDATE alarms SET point = :to WHERE cleared_at IS NULL AND point = :from
                    AND point_id IN (SELECT id FROM points WHERE device_id = ANY (:devices) AND name = :to)""")
                .param("from", rename.from())
                .param("to", rename.to())
                .param(
                        "devices",
                        rename.devices().stream().mapToLong(DeviceId::value).toArray())
                .update();
    }

    void shelve(UUID id, Duration duration) {
        jdbc.sql("""
                INSERT INTO alarm_shelves SELECT rule_id, point_id, now() + ? * interval '1 millisecond' FROM alarms WHERE id = ?
                ON CONFLICT (rule_id, point_id) DO UPDATE SET shelved_until = excluded.shelved_until""").params(duration.toMillis(), id).update();
    }

    void unshelve(UUID id) {
        jdbc.sql(
                        "DELETE FROM alarm_shelves WHERE (rule_id, point_id) IN (SELECT rule_id, point_id FROM alarms WHERE id = ?)")
                .param(id)
                .update();
    }

    private static int rankOf(Severity severity) {
        return List.of(Severity.INFO, Severity.WARNING, Severity.CRITICAL).indexOf(severity) + 1;
    }

    static String[] texts(Collection<UUID> ids) {
        return ids.stream().map(UUID::toString).toArray(String[]::new);
    }
}
