package dev.sluice.iot.alarm;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.outbox.Outbox;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.WireNames;
import dev.sluice.iot.value.ValueJson;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Writes alarms, their webhook events and their notices. Every method joins the caller's transaction. */
@Component
@ConditionalOnRole(Role.PIPELINE)
class AlarmRecorder {

    /** It is not {@code announced} while a shelf or another alarm keeps it from the webhook. */
    private record Written(TenantId tenant, long rule, boolean announced, boolean held, Alarm alarm) {}

    private static final String UNSHELVED =
            "NOT EXISTS (SELECT FROM alarm_shelves s WHERE (s.rule_id, s.point_id) = (%s) AND shelved_until > now())";

    private final JdbcClient jdbc;
    private final Outbox outbox;
    private final Notices notices;
    private final Causes causes;

    AlarmRecorder(JdbcClient jdbc, Outbox outbox, Notices notices, Causes causes) {
        this.causes = causes;
        this.notices = notices;
        this.jdbc = jdbc;
        this.outbox = outbox;
    }

    void record(Findings findings) {
        clear(findings.cleared);
        insert(findings.raised);
        findings.replayed.forEach(one -> amend(one.target(), one.replay()));
    }

    /** Lets people know of alarms that were held back. */
    void release(List<UUID> ids) {
        if (!ids.isEmpty()) {
            announce(written(jdbc.sql("WITH a AS (UPDATE alarms SET held = false, held_by = NULL, announced = "
                            + UNSHELVED.formatted("alarms.rule_id, alarms.point_id")
                            + " WHERE id = ANY (?::uuid[]) AND held RETURNING *)" + Alarm.SELECT)
                    .param(AlarmLog.texts(ids))));
        }
    }

    /** Tells the webhook of alarms that are still active when their shelf ends. */
    void announceUnshelved() {
        publish(
                written(jdbc.sql(
                        "WITH a AS (UPDATE alarms SET announced = true WHERE cleared_at IS NULL AND NOT announced AND NOT held AND "
                                + UNSHELVED.formatted("alarms.rule_id, alarms.point_id") + " RETURNING *)"
                                + Alarm.SELECT)),
                alarm -> Stream.of(raised(alarm)));
    }

    private void clear(Map<WatchKey, Long> times) {
        if (times.isEmpty()) {
            return;
        }
        publish(
                written(WatchKey.bind(jdbc.sql("""
                WITH a AS (
                    UPDATE alarms SET cleared_at = greatest(ended.at, raised_at)
                    FROM unnest(?::bigint[], ?::bigint[], ?::bigint[]) AS ended (rule, point, at)
                    WHERE (rule_id, point_id) = (ended.rule, ended.point) AND cleared_at IS NULL
                    RETURNING alarms.*)""" + Alarm.SELECT), times.keySet())
                        .param(times.values().stream()
                                .mapToLong(Long::longValue)
                                .toArray())),
                alarm -> Stream.of(cleared(alarm)));
    }

    private void insert(List<Findings.NewAlarm> alarms) {
        if (alarms.isEmpty()) {
            return;
        }
        List<WatchedPoint> targets =
                alarms.stream().map(Findings.NewAlarm::target).toList();
        var statement = WatchKey.bind(
                        jdbc.sql("""
                WITH a AS (
                    INSERT INTO alarms (rule_id, point_id, tenant_id, rule, device, point, severity, value, raised_at, cleared_at, late, site, held, announced)
                    SELECT new.*, NOT held AND %s
                    FROM unnest(?::bigint[], ?::bigint[], ?::bigint[], ?::text[], ?::text[], ?::text[], ?::text[], ?::text[]::json[],
                        ?::bigint[], ?::bigint[], ?::boolean[], ?::text[], ?::boolean[])
                        AS new (rule, point, tenant, rule_name, device, point_name, severity, value, raised_at, cleared_at, late, site, held)
                    RETURNING *)""".formatted(UNSHELVED.formatted("new.rule, new.point")) + Alarm.SELECT
                                + "ORDER BY raised_at"),
                        alarms.stream().map(Findings.NewAlarm::key).toList())
                .param(targets.stream()
                        .mapToLong(target -> target.rule().tenant().id().value())
                        .toArray())
                .param(targets.stream().map(target -> target.rule().name()).toArray(String[]::new))
                .param(alarms.stream()
                        .map(alarm -> requireNonNullElse(
                                alarm.site(), alarm.target().point().deviceName()))
                        .toArray(String[]::new))
                .param(targets.stream()
                        .map(target ->
                                target.isOfDevice() ? null : target.point().name())
                        .toArray(String[]::new))
                .param(targets.stream()
                        .map(target -> WireNames.of(target.rule().severity()))
                        .toArray(String[]::new))
                .param(alarms.stream()
                        .map(alarm -> ValueJson.scalar(alarm.value()))
                        .toArray(String[]::new))
                .param(alarms.stream().mapToLong(Findings.NewAlarm::raisedAt).toArray())
                .param(alarms.stream().map(Findings.NewAlarm::clearedAt).toArray(Long[]::new))
                .param(alarms.stream().map(Findings.NewAlarm::late).toArray(Boolean[]::new))
                .param(alarms.stream().map(Findings.NewAlarm::site).toArray(String[]::new))
                .param(alarms.stream().map(causes::mayHoldBack).toArray(Boolean[]::new));
        announce(written(statement));
    }

    private void announce(List<Written> written) {
        publish(
                written,
                alarm -> alarm.clearedAt() == null
                        ? Stream.of(raised(alarm))
                        : Stream.of(raised(alarm), cleared(alarm)));
        notices.plan(written.stream()
                .filter(one -> !one.held())
                .collect(Collectors.groupingBy(
                        Written::rule, Collectors.mapping(one -> one.alarm().id(), Collectors.toList()))));
    }

    private void amend(WatchedPoint target, LateReplay replay) {
        Amendments amendments = Amendments.of(target.trigger(), replay, recorded(target.key(), replay));
        for (Amendments.Recorded wrong : amendments.withdrawn()) {
            jdbc.sql("UPDATE alarms SET withdrawn = true WHERE id = ?")
                    .param(wrong.id())
                    .update();
            jdbc.sql("DELETE FROM alarm_notices WHERE alarm_id = ? AND kind <> 'cleared'")
                    .param(wrong.id())
                    .update();
            if (wrong.episode().isActive()) {
                clear(Map.of(target.key(), wrong.episode().raisedAt()));
            }
        }
        amendments.moved().forEach((old, next) -> {
            jdbc.sql(
                            "UPDATE alarms SET raised_at = ?, value = ?::json, cleared_at = CASE WHEN cleared_at IS NOT NULL THEN ? END WHERE id = ?")
                    .params(next.raisedAt(), ValueJson.scalar(next.value()), next.end(), old.id())
                    .update();
            if (old.episode().isActive() && !next.isActive()) {
                clear(Map.of(target.key(), next.end()));
            }
        });
        insert(amendments.added().stream()
                .map(episode -> new Findings.NewAlarm(target, episode, true))
                .toList());
    }

    private List<Amendments.Recorded> recorded(WatchKey key, LateReplay replay) {
        return jdbc.sql("""
  SELECT id, raised_at, cleared_at, value, late FROM alarms
  WHERE (rule_id, point_id) = (?, ?) AND NOT withdrawn AND (cleared_at IS NULL OR cleared_at > ?) AND raised_at < ? ORDER BY raised_at""")
                .params(key.rule(), key.point(), replay.since(), replay.until())
                .query((row, n) -> new Amendments.Recorded(
                        row.getObject(1, UUID.class),
                        new Episode(
                                row.getLong(2), row.getObject(3, Long.class), ValueJson.parseScalar(row.getString(4))),
                        row.getBoolean(5)))
                .list();
    }

    private static List<Written> written(JdbcClient.StatementSpec statement) {
        return statement
                .query((row, n) -> new Written(
                        new TenantId(row.getLong("tenant_id")),
                        row.getLong("rule_id"),
                        row.getBoolean("announced"),
                        row.getBoolean("held"),
                        Alarm.of(row)))
                .list();
    }

    private void publish(List<Written> alarms, Function<Alarm, Stream<Map.Entry<String, Object>>> events) {
        outbox.publish(alarms.stream()
                .filter(Written::announced)
                .flatMap(written -> events.apply(written.alarm())
                        .map(event -> new Outbox.Event(written.tenant(), event.getKey(), event.getValue())))
                .toList());
    }

    private static Map.Entry<String, Object> raised(Alarm alarm) {
        return Map.entry("alarm.raised", alarm.late() ? alarm : alarm.whileActive());
    }

    private static Map.Entry<String, Object> cleared(Alarm alarm) {
        return Map.entry("alarm.cleared", alarm);
    }
}
