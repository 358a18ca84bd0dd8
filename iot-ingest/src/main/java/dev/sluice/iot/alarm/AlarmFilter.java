package dev.sluice.iot.alarm;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.Labels;
import dev.sluice.core.page.SearchText;
import dev.sluice.core.wire.WireNames;
import dev.sluice.iot.device.DeviceTags;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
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
        @Nullable UUID heldBy,
        @Nullable String site) {
    static final String DEVICE =
            "coalesce((SELECT device_id FROM points WHERE id = point_id), CASE WHEN alarms.site IS NULL THEN -point_id END)";
    static final String LABELLED =
            "EXISTS (SELECT FROM devices WHERE tenant_id = alarms.tenant_id AND settings @> ?::jsonb AND id = " + DEVICE
                    + ")";
    static final String UNHELD_OR_OFFLINE = "NOT withdrawn AND (NOT held OR (point_id < 0 AND held_by IS NOT NULL))";

    record Where(String sql, List<Object> parameters) {}

    /** The conditions are spelled out one by one, so that each combination gets a plan with its own index. */
    Where where(Caller caller, Map<String, String> labels) {
        // A site's alarm has no labels, so those of its devices stand in for it.
        boolean ofDevices = caller.isLimited() || !labels.isEmpty();
        var sql = new StringBuilder(
                heldBy != null ? "true" : ofDevices ? UNHELD_OR_OFFLINE : "NOT held AND NOT withdrawn");
        var parameters = new ArrayList<Object>();
        BiConsumer<String, @Nullable Object> and = (condition, value) -> {
            if (value != null) {
                // No name holds NUL, and PostgreSQL refuses to look for one.
                sql.append(" AND ").append(condition);
                parameters.add(value instanceof String text ? text.replace('\0', '\n') : value);
            }
        };
        and.accept("tenant_id = ?", caller.tenantIdOrNull());
        Stream.of(caller.labels(), labels)
                .filter(some -> !some.isEmpty())
                .forEach(some -> and.accept(LABELLED, Labels.toJson(DeviceTags.LABELS.asSettings(some))));
        and.accept(
                "coalesce(site, (SELECT site FROM devices WHERE link IS NOT NULL AND tenant_id = alarms.tenant_id AND id = "
                        + DEVICE + ")) = ?",
                site);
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
