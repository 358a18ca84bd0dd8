package dev.sluice.iot.alarm;

import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.config.ConfigVersions;
import dev.sluice.core.config.ReloadingCache;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.WireNames;
import dev.sluice.iot.catalog.Catalogs;
import dev.sluice.iot.catalog.PointSelector;
import dev.sluice.iot.value.ValueJson;
import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/** Stores the rules and caches them. */
@Component
@ConditionalOnRole({Role.API, Role.PIPELINE})
class AlarmRules {

    private static final String TOPIC = "alarm-rules";
    private static final int MAX_PER_TENANT = 1000;

    private final JdbcClient jdbc;
    private final ConfigVersions versions;
    private final Catalogs catalogs;
    private final ReloadingCache<List<AlarmRule>> cache;

    AlarmRules(JdbcClient jdbc, ConfigVersions versions, Catalogs catalogs) {
        this.catalogs = catalogs;
        this.jdbc = jdbc;
        this.versions = versions;
        this.cache = versions.cache(TOPIC, this::load);
    }

    List<AlarmRule> current() {
        return cache.get();
    }

    /** With what other nodes changed a moment ago. It costs a query. */
    List<AlarmRule> fresh() {
        return cache.fresh();
    }

    @Transactional
    void save(TenantId tenant, String name, PointSelector points, Trigger trigger, Severity severity) {
        long others = jdbc.sql("SELECT count(*) FROM alarm_rules WHERE tenant_id = ? AND name <> ?")
                .params(tenant.value(), name)
                .query(Long.class)
                .single();
        if (others >= MAX_PER_TENANT) {
            throw Problem.conflict("A tenant has at most " + MAX_PER_TENANT
                    + " alarm rules. Delete one first, or let one rule's patterns cover more points.");
        }
        jdbc.sql("""
                INSERT INTO alarm_rules (tenant_id, name, points, condition, threshold, clear_at, for_ms, severity)
                VALUES (?, ?, ?::jsonb, ?, ?::json, ?, ?, ?)
                ON CONFLICT (tenant_id, name) DO UPDATE
                SET points = excluded.points, condition = excluded.condition, threshold = excluded.threshold,
                    clear_at = excluded.clear_at, for_ms = excluded.for_ms, severity = excluded.severity""")
                .params(
                        tenant.value(),
                        name,
                        points.toJson(),
                        WireNames.of(trigger.condition()),
                        ValueJson.scalar(trigger.threshold()))
                .param(trigger.clearAt())
                .params(trigger.delay(), WireNames.of(severity))
                .update();
        List<AlarmRule> own = load().stream()
                .filter(rule -> rule.tenant().id().equals(tenant))
                .toList();
        if (!Targets.fit(own, catalogs.current())) {
            throw Problem.conflict("A tenant's rules watch at most " + Targets.MAX_PER_TENANT
                    + " points, counting a point once for each rule. Narrow the patterns.");
        }
        versions.bump(TOPIC);
    }

    @Transactional
    void delete(AlarmRule rule) {
        jdbc.sql("DELETE FROM alarm_rules WHERE id = ?").param(rule.id()).update();
        versions.bump(TOPIC);
    }

    private List<AlarmRule> load() {
        return jdbc.sql("SELECT r.*, t.name AS tenant FROM alarm_rules r JOIN tenants t ON t.id = r.tenant_id")
                .query((row, n) -> new AlarmRule(
                        row.getLong("id"),
                        new Tenant(new TenantId(row.getLong("tenant_id")), row.getString("tenant")),
                        row.getString("name"),
                        PointSelector.fromJson(row.getString("points")),
                        new Trigger(
                                WireNames.parse(Condition.class, row.getString("condition")),
                                ValueJson.parseScalar(row.getString("threshold")),
                                row.getObject("clear_at", Double.class),
                                row.getLong("for_ms")),
                        WireNames.parse(Severity.class, row.getString("severity"))))
                .list();
    }
}
