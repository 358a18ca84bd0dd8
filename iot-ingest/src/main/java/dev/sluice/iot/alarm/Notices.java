package dev.sluice.iot.alarm;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.config.Changes;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.PublicUrl;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.WireNames;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.net.URI;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Takes alarms through the steps of their rule's {@code notify}. A step's rows go in the transaction that submits it. */
@Component
class Notices {
    private static final Logger log = LoggerFactory.getLogger(Notices.class);

    /** Alarms of one cause come from several polls and shards, so a message waits for the others. */
    private static final Duration GATHERING = Duration.ofSeconds(2);

    private static final Duration RETRY = Duration.ofSeconds(10);
    private static final Duration GIVE_UP = Duration.ofDays(1);

    private static final String SHELVED =
            "EXISTS (SELECT FROM alarm_shelves s WHERE (s.rule_id, s.point_id) = (a.rule_id, a.point_id) AND shelved_until > now())";

    /** A notice of an active alarm waits out a shelf. */
    private static final String DUE =
            "a.id = alarm_id AND due_at <= now() AND (cleared_at IS NOT NULL OR NOT " + SHELVED + ")";

    /** Late alarms wait until the rule has no late values left to judge, or for a quarter of an hour. */
    private static final String GATHERED = """
 CASE kind WHEN 'late' THEN min(due_at) < now() - interval '15 minutes' OR (max(due_at) < now() - interval '3 seconds'
     AND NOT EXISTS (SELECT FROM late_spans WHERE rule_id = n.rule_id))
 ELSE min(due_at) <= now() - ? * interval '1 millisecond' END""";

    private record Due(long rule, int step, NoticeKind kind) {}

    private final JdbcClient jdbc;
    private final TransactionTemplate transactions;
    private final Notifier notifier;
    private final URI publicUrl;
    private final Counter refused;
    private final SentMessages sent;

    Notices(
            JdbcClient jdbc,
            TransactionTemplate transactions,
            Notifier notifier,
            PublicUrl publicUrl,
            MeterRegistry meters,
            SentMessages sent) {
        this.jdbc = jdbc;
        this.transactions = transactions;
        this.notifier = notifier;
        this.publicUrl = publicUrl.value();
        this.refused = meters.counter("sluice.alarm.notices.refused");
        this.sent = sent;
    }

    /** Refuses a rule whose actions would refuse its messages. */
    void check(AlarmRule rule) {
        var sample = new Alarm(
                UUID.randomUUID(),
                rule.tenant().name(),
                rule.name(),
                "device",
                "point",
                Alarm.AlarmState.ACTIVE,
                rule.severity(),
                requireNonNullElse(rule.trigger().threshold(), 0L),
                null,
                null,
                InstallationTime.now(),
                null,
                false,
                null,
                null,
                null,
                null,
                null,
                null,
                rule.message(),
                null,
                null,
                null,
                null);
        for (int i = 0; i < rule.steps().size(); i++) {
            NotifyStep step = rule.steps().get(i);
            try {
                notifier.check(
                        rule.tenant(),
                        requireNonNull(step.action()),
                        AlarmMessage.itemOf(rule, step, NoticeKind.RAISED, List.of(sample), 1, publicUrl));
            } catch (Problem e) {
                throw e.status() >= 500 ? e : Problem.invalid("notify[" + i + "]", "can't be sent. " + e.detail());
            }
        }
    }

    /** Why messages of the rule are waiting. */
    List<String> refusals(AlarmRule rule) {
        return jdbc.sql(
                        "SELECT step, min(error) FROM alarm_notices WHERE rule_id = ? AND error IS NOT NULL GROUP BY step ORDER BY step")
                .param(rule.id())
                .query((row, n) -> "Step " + (row.getInt(1) + 1) + " of notify is refused, and is being tried again: "
                        + row.getString(2))
                .list();
    }

    /** Joins the transaction that raises the alarms, which are given by their rule's id. */
    void plan(Map<Long, List<UUID>> alarms) {
        List<AlarmRule> notifying = jdbc.sql(
                        AlarmRule.SELECT + " WHERE r.id = ANY (?) AND json_array_length(notify) > 0 FOR KEY SHARE OF r")
                .param(Changes.array(alarms.keySet()))
                .query(AlarmRule::of)
                .list();
        for (AlarmRule rule : notifying) {
            jdbc.sql("""
                    INSERT INTO alarm_notices (rule_id, step, alarm_id, due_at, kind)
                    SELECT ?, number - 1, id, now() + delay * interval '1 millisecond', CASE WHEN late AND cleared_at IS NOT NULL THEN 'late' ELSE 'raised' END
                    FROM unnest(?::uuid[]) id JOIN alarms USING (id), unnest(?::bigint[]) WITH ORDINALITY AS step (delay, number)""")
                    .param(rule.id())
                    .param(requireNonNull(alarms.get(rule.id())).stream()
                            .map(UUID::toString)
                            .toArray(String[]::new))
                    .param(rule.steps().stream()
                            .mapToLong(step -> step.delay().toMillis())
                            .toArray())
                    .update();
        }
    }

    /** On workers, since they have the actions. */
    @Bean
    @ConditionalOnRole(Role.WORKER)
    Loop noticeLoop() {
        return Loop.every("alarm-notices", Duration.ofMillis(500), () -> Loop.forEach(due(), this::sendOrPutOff));
    }

    private List<Due> due() {
        jdbc.sql(
                        "UPDATE alarm_notices SET due_at = now() FROM alarms a WHERE due_at = 'infinity' AND a.id = alarm_id AND cleared_at IS NOT NULL")
                .update();
        return jdbc.sql("SELECT n.rule_id, step, kind FROM alarm_notices n, alarms a WHERE " + DUE
                        + " GROUP BY 1, 2, 3 HAVING " + GATHERED + " AND (max(retry_at) > now()) IS NOT TRUE"
                        + " ORDER BY min(due_at)")
                .param(GATHERING.toMillis())
                .query((row, n) ->
                        new Due(row.getLong(1), row.getInt(2), WireNames.parse(NoticeKind.class, row.getString(3))))
                .list();
    }

    private void sendOrPutOff(Due due) {
        try {
            transactions.executeWithoutResult(status -> send(due));
        } catch (Problem e) {
            refused.increment();
            log.warn("Step {} of the alarm rule {} can't be submitted: {}", due.step() + 1, due.rule(), e.detail());
            jdbc.sql(
                            "DELETE FROM alarm_notices WHERE rule_id = ? AND step = ? AND error IS NOT NULL AND due_at < now() - ? * interval '1 second'")
                    .params(due.rule(), due.step(), GIVE_UP.toSeconds())
                    .update();
            jdbc.sql(
                            "UPDATE alarm_notices SET error = ?, retry_at = now() + ? * interval '1 second' WHERE rule_id = ? AND step = ? AND due_at <= now()")
                    .params(e.detail(), RETRY.toSeconds(), due.rule(), due.step())
                    .update();
        }
    }

    private void send(Due due) {
        // The lock keeps two workers from each taking half of a message.
        AlarmRule rule = jdbc.sql(AlarmRule.SELECT + " WHERE r.id = ? FOR NO KEY UPDATE OF r SKIP LOCKED")
                .param(due.rule())
                .query(AlarmRule::of)
                .optional()
                .orElse(null);
        if (rule == null) {
            return;
        }
        NotifyStep step = due.step() < rule.steps().size() ? rule.steps().get(due.step()) : null;
        if (step != null && defer(due, step, rule.timeZone())) {
            return;
        }
        var alarms = new ArrayList<Alarm>();
        var all = new ArrayList<UUID>();
        jdbc.sql(
                        "WITH taken AS (DELETE FROM alarm_notices n USING alarms a WHERE n.rule_id = :rule AND step = :step AND kind = :kind AND "
                                + DUE + " RETURNING a.*, kind, deferred),"
                                + " told AS (SELECT * FROM taken a"
                                + " WHERE kind = 'cleared' OR (cleared_at IS NULL AND acknowledged_at IS NULL)"
                                + " OR (:atOnce AND (kind = 'late' OR NOT deferred) AND (announced OR cleared_at IS NULL) AND NOT "
                                + SHELVED + ")),"
                                + " a AS (SELECT *, CASE WHEN id = (SELECT id FROM told ORDER BY raised_at, device, point, id LIMIT 1) THEN ARRAY(SELECT id FROM told) END AS everyone"
                                + " FROM told ORDER BY raised_at, device, point, id LIMIT :most) " + Alarm.SELECT
                                + "ORDER BY raised_at, device, point")
                .param("rule", due.rule())
                .param("step", due.step())
                .param("kind", WireNames.of(due.kind()))
                .param("atOnce", step != null && step.delay().isZero())
                .param("most", AlarmMessage.MOST_ALARMS)
                .query(row -> {
                    alarms.add(Alarm.of(row));
                    if (row.getArray("everyone") != null) {
                        Collections.addAll(
                                all, (UUID[]) row.getArray("everyone").getArray());
                    }
                });
        if (step != null && !alarms.isEmpty()) {
            UUID group = notifier.submit(
                    rule.tenant(),
                    "alarm rule " + rule.name(),
                    "Alarm " + rule.name(),
                    requireNonNull(step.action()),
                    AlarmMessage.itemOf(rule, step, due.kind(), alarms, all.size(), publicUrl));
            sent.add(group, due.rule(), due.step(), all);
            if (due.kind() == NoticeKind.RAISED && Boolean.TRUE.equals(step.onClear())) {
                planAllClear(due, all, alarms);
            }
        }
    }

    /** Outside its hours, a step's notices wait for the next ones. */
    private boolean defer(Due due, NotifyStep step, ZoneId zone) {
        Instant now = InstallationTime.now();
        Instant opening = step.opensAt(now, zone);
        if (opening.isAfter(now)) {
            jdbc.sql(
                            "UPDATE alarm_notices SET due_at = ?, deferred = true WHERE rule_id = ? AND step = ? AND due_at <= now()")
                    .params(Timestamp.from(opening), due.rule(), due.step())
                    .update();
        }
        return opening.isAfter(now);
    }

    /** Not for an alarm whose message has said already that it cleared. */
    private void planAllClear(Due due, List<UUID> told, List<Alarm> listed) {
        var active = new HashSet<>(told);
        listed.stream().filter(alarm -> alarm.clearedAt() != null).forEach(alarm -> active.remove(alarm.id()));
        jdbc.sql(
                        "INSERT INTO alarm_notices (rule_id, step, alarm_id, due_at, kind) SELECT ?, ?, unnest(?::uuid[]), 'infinity', 'cleared'")
                .params(due.rule(), due.step(), AlarmLog.texts(active))
                .update();
    }
}
