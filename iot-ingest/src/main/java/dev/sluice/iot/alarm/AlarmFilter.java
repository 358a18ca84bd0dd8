package dev.sluice.iot.alarm;

import dev.sluice.core.page.SearchText;
import dev.sluice.core.wire.WireNames;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Which alarms are wanted. A null matches every alarm.
 *
 * @param q text in the name of the rule, the device or the point
 * @param heldBy the alarm that holds them back. Without it, those that are held back are left out
 */
record AlarmFilter(
        Alarm.@Nullable AlarmState state,
        @Nullable Severity severity,
        @Nullable String rule,
        @Nullable String device,
        @Nullable String point,
        @Nullable Boolean acknowledged,
        @Nullable String q,
        @Nullable UUID heldBy) {
    record Where(String sql, List<Object> parameters) {}

    /** The conditions are spelled out one by one, so that each combination gets a plan with its own index. */
    Where where(@Nullable Long tenant) {
        var sql = new StringBuilder(heldBy == null ? "NOT held AND NOT withdrawn" : "true");
        var parameters = new ArrayList<Object>();
        BiConsumer<String, @Nullable Object> and = (condition, value) -> {
            if (value != null) {
                // No name holds NUL, and PostgreSQL refuses to look for one.
                sql.append(" AND ").append(condition);
                parameters.add(value instanceof String text ? text.replace('\0', '\n') : value);
            }
        };
        and.accept("tenant_id = ?", tenant);
        and.accept("severity = ?", severity == null ? null : WireNames.of(severity));
        and.accept("rule = ?", rule);
        and.accept("held_by = ?", heldBy);
        and.accept("device = ?", device);
        and.accept("point = ?", point);
        and.accept("(acknowledged_at IS NOT NULL) = ?", acknowledged);
        and.accept("concat_ws(' / ', rule, device, point) ~ ?", q == null ? null : SearchText.pattern(q.strip()));
        if (state != null) {
            sql.append(state == Alarm.AlarmState.ACTIVE ? " AND cleared_at IS NULL" : " AND cleared_at IS NOT NULL");
        }
        return new Where(sql.toString(), parameters);
    }
}
