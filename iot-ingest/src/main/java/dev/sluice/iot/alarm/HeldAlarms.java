package dev.sluice.iot.alarm;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.device.inventory.DeviceStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Puts each held alarm behind the alarm of its device or site, or lets it out once that can't explain it. */
@Component
@ConditionalOnRole(Role.PIPELINE)
class HeldAlarms {

    /** An alarm doesn't wait for a cause whose rule takes longer than this to raise. */
    static final long LONGEST_WAIT = Duration.ofMinutes(15).toMillis();

    /** A report that lands this soon after an alarm may be older than its cause. */
    private static final long REPORT_UNDER_WAY = Duration.ofSeconds(1).toMillis();

    /** After its cause has cleared, an alarm gets this long to clear too. */
    private static final String UNDECIDED = """
 SELECT a.id, a.tenant_id, a.rule, a.point_id, coalesce(p.device_id, -a.point_id), a.recorded_at
 FROM alarms a LEFT JOIN points p ON p.id = a.point_id
 WHERE a.held AND (a.held_by IS NULL OR (a.cleared_at IS NULL AND NOT EXISTS (
     SELECT FROM alarms cause WHERE id = a.held_by AND (cleared_at IS NULL OR cleared_at > ?))))""";

    private record Held(UUID id, TenantId tenant, String rule, PointId point, DeviceId device, long recordedAt) {}

    /** A device that answered at {@code at}, or has not since then. */
    private record Standing(boolean answers, long at) {}

    private final JdbcClient jdbc;
    private final AlarmRules rules;
    private final Causes causes;
    private final AlarmRecorder recorder;

    HeldAlarms(JdbcClient jdbc, AlarmRules rules, Causes causes, AlarmRecorder recorder) {
        this.jdbc = jdbc;
        this.rules = rules;
        this.causes = causes;
        this.recorder = recorder;
    }

    /** Joins the transaction that has just checked the devices. */
    void decide(long now) {
        List<Held> undecided = jdbc.sql(UNDECIDED)
                .param(now - DeviceStatus.SILENCE.toMillis())
                .query((row, n) -> new Held(
                        row.getObject(1, UUID.class),
                        new TenantId(row.getLong(2)),
                        row.getString(3),
                        new PointId(row.getLong(4)),
                        new DeviceId(row.getLong(5)),
                        row.getTimestamp(6).getTime()))
                .list();
        if (undecided.isEmpty()) {
            return;
        }
        Map<WatchKey, UUID> active = activeCauses();
        Map<DeviceId, Standing> standings = standings();
        var behind = new LinkedHashMap<UUID, UUID>();
        var released = new ArrayList<UUID>();
        for (Held held : undecided) {
            AlarmRule rule = rules.asLoaded().named(held.tenant(), held.rule());
            List<Causes.Cause> possible = rule == null ? List.of() : causes.of(rule, held.device(), held.point());
            Optional<UUID> cause = possible.stream()
                    .flatMap(one -> Stream.of(
                            WatchKey.ofSite(one.rule().id(), one.site()),
                            WatchKey.ofDevice(one.rule().id(), one.device())))
                    .flatMap(key -> Stream.ofNullable(active.get(key)))
                    .findFirst();
            if (cause.isPresent()) {
                behind.put(held.id(), cause.get());
            } else if (possible.stream().noneMatch(one -> mayYetRaise(one, standings.get(one.device()), held, now))) {
                released.add(held.id());
            }
        }
        jdbc.sql(
                        "UPDATE alarms SET held_by = cause FROM unnest(?::uuid[], ?::uuid[]) AS found (alarm, cause) WHERE id = alarm")
                .param(AlarmLog.texts(behind.keySet()))
                .param(AlarmLog.texts(behind.values()))
                .update();
        recorder.release(released);
    }

    private static boolean mayYetRaise(Causes.Cause cause, @Nullable Standing device, Held held, long now) {
        if (device == null || held.point().value() < 0 || now > held.recordedAt() + LONGEST_WAIT) {
            return false;
        }
        return device.answers()
                ? device.at() < held.recordedAt() + REPORT_UNDER_WAY
                : cause.rule().trigger().dueAt(device.at()) < held.recordedAt() + LONGEST_WAIT;
    }

    private Map<WatchKey, UUID> activeCauses() {
        var active = new HashMap<WatchKey, UUID>();
        jdbc.sql("SELECT id, rule_id, point_id FROM alarms WHERE cleared_at IS NULL AND point_id < 0 AND NOT held")
                .query(row -> {
                    active.put(WatchKey.of(row), row.getObject("id", UUID.class));
                });
        return active;
    }

    private Map<DeviceId, Standing> standings() {
        var standings = new HashMap<DeviceId, Standing>();
        jdbc.sql("""
  SELECT device_id, since IS NULL AND online, coalesce(since, reported_at)
  FROM device_health FULL JOIN offline_devices USING (device_id)""").query(row -> {
            standings.put(
                    new DeviceId(row.getLong(1)),
                    new Standing(row.getBoolean(2), row.getTimestamp(3).getTime()));
        });
        return standings;
    }
}
