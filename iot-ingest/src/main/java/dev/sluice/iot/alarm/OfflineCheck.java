package dev.sluice.iot.alarm;

import dev.sluice.core.database.AdvisoryLocks;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.inventory.DeviceStatus;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Raises and clears the alarms of {@code offline} rules, from what pollers report and from their silence. */
@Component
@ConditionalOnRole(Role.PIPELINE)
class OfflineCheck {
    static final String SITE_IS_SILENT = "no poller reports on its site";

    private static final Duration EVERY = Duration.ofSeconds(1);

    /** A check that was held up for longer may have missed reports for the same reason. */
    private static final Duration INTERRUPTION = Duration.ofSeconds(5);

    private static final String NOT_ANSWERING = """
            SELECT id FROM devices LEFT JOIN device_health ON device_id = id
            WHERE enabled AND link IS NOT NULL AND (online AND reported_at > now() - :silence::interval) IS NOT TRUE""";

    /** @param reason null while it isn't known yet whether the device answers, as just after an edit
     * @param silentSite its site, if that has several devices and no poller reports on any
     */
    private record Suspect(
            DeviceId device,
            long since,
            @Nullable String reason,
            @Nullable String silentSite) {}

    private final JdbcClient jdbc;
    private final TransactionTemplate transactions;
    private final AlarmRules rules;
    private final Targets targets;
    private final AlarmRecorder recorder;
    private final HeldAlarms held;
    private long checkedAt = System.nanoTime();
    private long unbrokenSince = checkedAt;

    OfflineCheck(
            JdbcClient jdbc,
            TransactionTemplate transactions,
            AlarmRules rules,
            Targets targets,
            AlarmRecorder recorder,
            HeldAlarms held) {
        this.held = held;
        this.jdbc = jdbc;
        this.transactions = transactions;
        this.rules = rules;
        this.targets = targets;
        this.recorder = recorder;
    }

    @Bean
    Loop offlineLoop() {
        return Loop.every("offline-devices", EVERY, () -> {
            transactions.executeWithoutResult(status -> checkAlone());
            checkedAt = System.nanoTime();
        });
    }

    private void checkAlone() {
        boolean locked = AdvisoryLocks.tryFor(jdbc, "offline_devices");
        if (System.nanoTime() - checkedAt > INTERRUPTION.toNanos()) {
            unbrokenSince = System.nanoTime();
        }
        if (!locked) {
            return;
        }
        boolean wanted =
                rules.fresh().all().stream().anyMatch(rule -> rule.trigger().condition() == Condition.OFFLINE);
        Set<WatchKey> active =
                new HashSet<>(jdbc.sql("SELECT rule_id, point_id FROM alarms WHERE cleared_at IS NULL AND point_id < 0")
                        .query((row, n) -> WatchKey.of(row))
                        .set());
        long now = jdbc.sql("SELECT now()")
                .query(OffsetDateTime.class)
                .single()
                .toInstant()
                .toEpochMilli();
        var findings = new Findings();
        active.forEach(key -> findings.cleared.put(key, now));
        for (Suspect suspect : suspects(wanted)) {
            for (WatchedPoint target : targetsOf(suspect.device())) {
                for (Findings.NewAlarm alarm : alarmsOf(suspect, target)) {
                    findings.cleared.remove(alarm.key());
                    if (suspect.reason() != null
                            && target.trigger().isDue(suspect.since(), now)
                            && active.add(alarm.key())) {
                        findings.raised.add(alarm);
                    }
                }
            }
        }
        recorder.record(findings);
        held.decide(now);
    }

    private static List<Findings.NewAlarm> alarmsOf(Suspect suspect, WatchedPoint target) {
        long due = target.trigger().dueAt(suspect.since());
        if (suspect.silentSite() == null) {
            return List.of(new Findings.NewAlarm(target, suspect.reason(), due, null, false, null));
        }
        return List.of(
                new Findings.NewAlarm(target, "no poller reports on it", due, null, false, suspect.silentSite()),
                new Findings.NewAlarm(target, SITE_IS_SILENT, due, null, false, null));
    }

    private List<Suspect> suspects(boolean wanted) {
        String silence = DeviceStatus.SILENCE.toSeconds() + " seconds";
        jdbc.sql("WITH down AS (SELECT * FROM (" + NOT_ANSWERING + ") found WHERE :wanted),"
                        + " back AS (DELETE FROM offline_devices WHERE device_id NOT IN (SELECT id FROM down))"
                        + " INSERT INTO offline_devices SELECT id FROM down ON CONFLICT DO NOTHING")
                .param("wanted", wanted)
                .param("silence", silence)
                .update();
        if (!wanted) {
            return List.of();
        }
        targets.catchUp();
        return jdbc.sql("""
                WITH silent AS (
                    SELECT site FROM devices LEFT JOIN device_health ON device_id = id WHERE enabled AND link IS NOT NULL
                    GROUP BY site HAVING count(*) > 1 AND (max(reported_at) > now() - :siteSilence::interval) IS NOT TRUE)
                SELECT device_id, since, CASE WHEN reported_at > now() - :silence::interval THEN last_error
                    WHEN :trusted AND coalesce(reported_at, since) <= now() - :silence::interval THEN 'no poller reports on it' END,
                    (SELECT site FROM devices JOIN silent USING (site) WHERE id = device_id)
                FROM offline_devices LEFT JOIN device_health USING (device_id)""")
                // The last reports on a site's devices lie up to one round apart.
                .param("siteSilence", DeviceStatus.SILENCE.minusSeconds(6).toSeconds() + " seconds")
                .param("silence", silence)
                .param("trusted", System.nanoTime() - unbrokenSince > DeviceStatus.SILENCE.toNanos())
                .query((row, n) -> new Suspect(
                        new DeviceId(row.getLong(1)),
                        row.getTimestamp(2).getTime(),
                        row.getString(3),
                        row.getString(4)))
                .list();
    }

    /** One for each rule that matches any of its points. */
    private Collection<WatchedPoint> targetsOf(DeviceId device) {
        return targets.of(device).stream()
                .filter(WatchedPoint::isOfDevice)
                .collect(Collectors.toMap(WatchedPoint::alarmKey, target -> target, (first, other) -> first))
                .values();
    }
}
