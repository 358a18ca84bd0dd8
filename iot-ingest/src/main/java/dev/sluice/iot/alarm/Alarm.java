package dev.sluice.iot.alarm;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.core.access.Caller;
import dev.sluice.core.wire.WireNames;
import dev.sluice.iot.device.States;
import dev.sluice.iot.value.ValueJson;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * An alarm as GET and the webhook show it. {@code raisedAt} and {@code clearedAt} are measurement times.
 *
 * @param point null for an alarm about the whole device
 * @param valueText the name of the value, where the point has states
 * @param late whether it was found in values that came after newer ones
 * @param notifyError why a message about it has not reached anyone
 * @param site for the alarm of a whole site, whose name is then in {@code device} too
 * @param withdrawn true if late values showed that it was none
 */
public record Alarm(
        UUID id,
        String tenant,
        String rule,
        String device,
        @Nullable String point,
        AlarmState state,
        Severity severity,
        @Nullable Object value,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String valueText,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String unit,
        Instant raisedAt,
        @Nullable Instant clearedAt,
        boolean late,
        @Nullable Instant acknowledgedAt,
        @Nullable String acknowledgedBy,
        @Nullable String note,
        @Nullable Instant shelvedUntil,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String acknowledgedKeyName,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String notifyError,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String message,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String site,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable HeldBack holdsBack,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable UUID heldBy,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Boolean withdrawn) {

    /** {@code alarms} are the first 100. */
    public record HeldBack(int count, List<Follower> alarms) {}

    public record Follower(
            UUID id, String rule, String device, @Nullable String point) {}

    /** Follows a definition of {@code a}, a set of rows of {@code alarms}, and gives what {@link #of} reads. */
    static final String SELECT = """
             SELECT a.*, t.name AS tenant, s.shelved_until, (SELECT traits ->> 'states' FROM points WHERE id = a.point_id) AS states,
                   (SELECT unit FROM points WHERE id = a.point_id) AS unit,
                   coalesce(a.acknowledged_key_name, key_name(a.acknowledged_by)) AS key_name,
                   coalesce(a.notify_error, (SELECT min(error) FROM alarm_notices WHERE alarm_id = a.id)) AS undelivered,
                (SELECT message FROM alarm_rules WHERE id = a.rule_id) AS message,
                CASE WHEN a.point_id < 0 THEN (
                    SELECT json_build_object('count', max(total), 'alarms', json_agg(json_build_object('id', id, 'rule', rule, 'device', device, 'point', point)))
                    FROM (SELECT id, rule, device, point, count(*) OVER () AS total FROM alarms WHERE held_by = a.id
                        ORDER BY point IS NOT NULL, device, point, rule LIMIT 100) held
                    HAVING count(*) > 0) END AS holds_back
            FROM a JOIN tenants t ON t.id = a.tenant_id
            LEFT JOIN alarm_shelves s ON (s.rule_id, s.point_id) = (a.rule_id, a.point_id) AND s.shelved_until > now()
            """;

    public enum AlarmState {
        ACTIVE,
        CLEARED
    }

    static Alarm of(ResultSet row) throws SQLException {
        String holdsBack = row.getString("holds_back");
        Long clearedAt = row.getObject("cleared_at", Long.class);
        Object value = ValueJson.parseScalar(row.getString("value"));
        return new Alarm(
                row.getObject("id", UUID.class),
                row.getString("tenant"),
                row.getString("rule"),
                row.getString("device"),
                row.getString("point"),
                clearedAt == null ? AlarmState.ACTIVE : AlarmState.CLEARED,
                WireNames.parse(Severity.class, row.getString("severity")),
                value,
                States.nameOf(row.getString("states"), value),
                row.getString("unit"),
                Instant.ofEpochMilli(row.getLong("raised_at")),
                clearedAt == null ? null : Instant.ofEpochMilli(clearedAt),
                row.getBoolean("late"),
                instant(row, "acknowledged_at"),
                row.getString("acknowledged_by"),
                row.getString("note"),
                instant(row, "shelved_until"),
                row.getString("key_name"),
                row.getString("undelivered"),
                row.getString("message"),
                row.getString("site"),
                holdsBack == null ? null : JsonMapper.shared().readValue(holdsBack, HeldBack.class),
                row.getObject("held_by", UUID.class),
                row.getBoolean("withdrawn") ? true : null);
    }

    /** As it was when it was raised, for an alarm that cleared before anyone could be told. */
    Alarm whileActive() {
        return with(AlarmState.ACTIVE, null, holdsBack);
    }

    /** Those that it holds back may be on other devices. */
    Alarm shownTo(Caller caller) {
        return caller.isLimited() ? with(state, clearedAt, null) : this;
    }

    private Alarm with(AlarmState newState, @Nullable Instant end, @Nullable HeldBack held) {
        return new Alarm(
                id,
                tenant,
                rule,
                device,
                point,
                newState,
                severity,
                value,
                valueText,
                unit,
                raisedAt,
                end,
                late,
                acknowledgedAt,
                acknowledgedBy,
                note,
                shelvedUntil,
                acknowledgedKeyName,
                notifyError,
                message,
                site,
                held,
                heldBy,
                withdrawn);
    }

    private static @Nullable Instant instant(ResultSet row, String column) throws SQLException {
        OffsetDateTime time = row.getObject(column, OffsetDateTime.class);
        return time == null ? null : time.toInstant().truncatedTo(ChronoUnit.MILLIS);
    }
}
