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
    private static final Duration EVERY = Duration.ofSeconds(1);

    /** A check that was held up for longer may have missed reports for the same reason. */
    private static final Duration INTERRUPTION = Duration.ofSeconds(5);

    private static final String NOT_ANSWERING = """
            SELECT id FROM devices LEFT JOIN device_health ON device_id = id
            WHERE enabled AND protocol <> 'push' AND (online AND reported_at > now() - :silence::interval) IS NOT TRUE""";

    /** {@code reason} is null while it isn't known yet whether the device answers, as just after an edit. */
    private record Suspect(
            DeviceId device, long since, @Nullable String reason) {}

    private final JdbcClient jdbc;
    private final TransactionTemplate transactions;
    private final AlarmRules rules;
    private final Targets targets;
    private final AlarmRecorder recorder;
    private long checkedAt = System.nanoTime();
    private long unbrokenSince = checkedAt;

    OfflineCheck(
            JdbcClient jdbc,
            TransactionTemplate transactions,
            AlarmRules rules,
            Targets targets,
            AlarmRecorder recorder) {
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
        Set<WatchKey> active = jdbc.sql(
                        "SELECT rule_id, point_id FROM alarms WHERE cleared_at IS NULL AND point_id < 0")
                .query((row, n) -> WatchKey.of(row))
                .set();
        long now = jdbc.sql("SELECT now()")
                .query(OffsetDateTime.class)
                .single()
                .toInstant()
                .toEpochMilli();
        var findings = new Findings();
        active.forEach(key -> findings.cleared.put(key, now));
        for (Suspect suspect : suspects(wanted)) {
            for (WatchedPoint target : targetsOf(suspect.device())) {
                findings.cleared.remove(target.alarmKey());
                long due = suspect.since() + target.trigger().delay();
                if (suspect.reason() != null && due <= now && !active.contains(target.alarmKey())) {
                    findings.raised.add(new Findings.NewAlarm(target, suspect.reason(), due, null, false));
                }
            }
        }
        recorder.record(findings);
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
                SELECT device_id, since, CASE WHEN reported_at > now() - :silence::interval THEN last_error
                    WHEN :trusted AND coalesce(reported_at, since) <= now() - :silence::interval THEN 'no poller reports on it' END
                FROM offline_devices LEFT JOIN device_health USING (device_id)""")
                .param("silence", silence)
                .param("trusted", System.nanoTime() - unbrokenSince > DeviceStatus.SILENCE.toNanos())
                .query((row, n) -> new Suspect(
                        new DeviceId(row.getLong(1)), row.getTimestamp(2).getTime(), row.getString(3)))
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
