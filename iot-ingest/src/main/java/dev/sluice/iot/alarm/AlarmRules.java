package dev.sluice.iot.alarm;

import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.config.Changes;
import dev.sluice.core.config.ConfigVersions;
import dev.sluice.core.config.ReloadingCache;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.WireNames;
import dev.sluice.iot.catalog.Footprints;
import dev.sluice.iot.catalog.PointSelector;
import dev.sluice.iot.catalog.TenantIndex;
import dev.sluice.iot.value.ValueJson;
import java.util.Set;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** The cache of rules. */
@Component
@ConditionalOnRole({Role.API, Role.PIPELINE})
public class AlarmRules {
    public static final String TOPIC = "alarm-rules";
    private static final String EVERY_RULE =
            "SELECT r.*, t.name AS tenant FROM alarm_rules r JOIN tenants t ON t.id = r.tenant_id";

    private final TenantIndex<AlarmRule> index;
    private final ReloadingCache<TenantIndex<AlarmRule>> cache;

    AlarmRules(ConfigVersions versions, Footprints footprints) {
        this.index = new TenantIndex<>(footprints);
        this.cache = versions.cache(Set.of(TOPIC), this::load);
    }

    /** As far as it has been loaded, without ever waiting. */
    TenantIndex<AlarmRule> asLoaded() {
        return index;
    }

    TenantIndex<AlarmRule> current() {
        return cache.get();
    }

    /** With what other nodes changed a moment ago. It costs a query. */
    TenantIndex<AlarmRule> fresh() {
        return cache.fresh();
    }

    private TenantIndex<AlarmRule> load(JdbcClient jdbc, Changes changes) {
        index.load(
                jdbc,
                changes.of(TOPIC),
                EVERY_RULE,
                (row, n) -> new AlarmRule(
                        row.getLong("id"),
                        new Tenant(new TenantId(row.getLong("tenant_id")), row.getString("tenant")),
                        row.getString("name"),
                        PointSelector.fromJson(row.getString("points")),
                        new Trigger(
                                WireNames.parse(Condition.class, row.getString("condition")),
                                ValueJson.parseScalar(row.getString("threshold")),
                                row.getObject("clear_at", Double.class),
                                row.getLong("for_ms")),
                        WireNames.parse(Severity.class, row.getString("severity"))));
        return index;
    }
}
