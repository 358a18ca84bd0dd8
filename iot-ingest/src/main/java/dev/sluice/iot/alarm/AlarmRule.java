package dev.sluice.iot.alarm;

import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.wire.Hours;
import dev.sluice.core.wire.TextSize;
import dev.sluice.core.wire.WireNames;
import dev.sluice.iot.device.catalog.Footprint;
import dev.sluice.iot.device.catalog.PointSelector;
import dev.sluice.iot.device.catalog.TenantIndex;
import dev.sluice.iot.value.ValueJson;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A rule's settings. Its id is never reused. */
record AlarmRule(
        long id,
        Tenant tenant,
        String name,
        PointSelector points,
        Trigger trigger,
        Severity severity,
        List<NotifyStep> steps,
        ZoneId timeZone,
        @Nullable String message)
        implements TenantIndex.Row {
    static final String SELECT = "SELECT r.*, t.name AS tenant FROM alarm_rules r JOIN tenants t ON t.id = r.tenant_id";

    static AlarmRule of(ResultSet row, int number) throws SQLException {
        ZoneId zone = ZoneId.of(row.getString("time_zone"));
        String hours = row.getString("active_during");
        return new AlarmRule(
                row.getLong("id"),
                new Tenant(new TenantId(row.getLong("tenant_id")), row.getString("tenant")),
                row.getString("name"),
                PointSelector.fromJson(row.getString("points")),
                new Trigger(
                        WireNames.parse(Condition.class, row.getString("condition")),
                        ValueJson.parseScalar(row.getString("threshold")),
                        row.getObject("clear_at", Double.class),
                        row.getLong("for_ms"),
                        hours == null ? null : new Hours("activeDuring", hours, zone)),
                WireNames.parse(Severity.class, row.getString("severity")),
                NotifyStep.fromJson(row.getString("notify")),
                zone,
                row.getString("message"));
    }

    @Override
    public long key() {
        return id;
    }

    /** Without its watches. Parsed, an item's text takes several times its size. */
    @Override
    public Footprint footprint() {
        return Footprint.ofBytes(1000
                + points.bytes()
                + TextSize.bytesOf(message)
                + (trigger.hours() == null ? 0 : 2000)
                + (steps.isEmpty() ? 0 : 16L * NotifyStep.toJson(steps).length()));
    }
}
