package dev.sluice.iot.alarm;

import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.WireNames;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Finds alarms, and records what operators do about them. */
@Component
@ConditionalOnRole(Role.API)
class AlarmLog {

    /** A null matches every alarm. */
    record Filter(
            @Nullable Long tenant,
            Alarm.@Nullable AlarmState state,
            @Nullable Severity severity,
            @Nullable String rule,
            @Nullable String device,
            @Nullable String point) {}

    private record Position(long raisedAt, UUID id) {
        static Position parse(String text) {
            String[] parts = text.split(" ", 2);
            return new Position(Long.parseLong(parts[0]), UUID.fromString(parts[1]));
        }
    }

    private final JdbcClient jdbc;

    AlarmLog(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    /** The conditions are spelled out one by one, so that each combination gets a plan with its own index. */
    Page<Alarm> newestFirst(Filter filter, PageRequest page) {
        Position after = page.after(Position::parse).orElse(new Position(Long.MAX_VALUE, new UUID(0, 0)));
        var where = new StringBuilder("(raised_at, id) < (?, ?)");
        var parameters = new ArrayList<Object>(List.of(after.raisedAt(), after.id()));
        BiConsumer<String, @Nullable Object> equal = (column, value) -> {
            if (value != null) {
                // No name holds NUL, and PostgreSQL refuses to look for one.
                where.append(" AND ").append(column).append(" = ?");
                parameters.add(value instanceof String text ? text.replace('\0', '\n') : value);
            }
        };
        equal.accept("tenant_id", filter.tenant());
        equal.accept("severity", filter.severity() == null ? null : WireNames.of(filter.severity()));
        equal.accept("rule", filter.rule());
        equal.accept("device", filter.device());
        equal.accept("point", filter.point());
        if (filter.state() != null) {
            where.append(
                    filter.state() == Alarm.AlarmState.ACTIVE
                            ? " AND cleared_at IS NULL"
                            : " AND cleared_at IS NOT NULL");
        }
        String order = " ORDER BY raised_at DESC, id DESC";
        List<Alarm> alarms = jdbc.sql(
                        "WITH a AS (SELECT * FROM alarms WHERE " + where + order + " LIMIT ?)" + Alarm.SELECT + order)
                .params(parameters)
                .param(page.fetchSize())
                .query((row, n) -> Alarm.of(row))
                .list();
        return page.page(alarms, alarm -> alarm.raisedAt().toEpochMilli() + " " + alarm.id());
    }

    Optional<Alarm> find(@Nullable Long tenant, UUID id) {
        return jdbc.sql(
                        "WITH a AS (SELECT * FROM alarms WHERE id = :id AND (:tenant::bigint IS NULL OR tenant_id = :tenant))"
                                + Alarm.SELECT)
                .param("id", id)
                .param("tenant", tenant)
                .query((row, n) -> Alarm.of(row))
                .optional();
    }

    /** The first acknowledgement's time stands. A later one can still add a note. */
    void acknowledge(UUID id, @Nullable String note) {
        jdbc.sql(
                        "UPDATE alarms SET acknowledged_at = coalesce(acknowledged_at, now()), note = coalesce(?, note) WHERE id = ?")
                .param(note)
                .param(id)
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
}
