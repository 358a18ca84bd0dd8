package dev.sluice.iot.alarm;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.config.ConfigVersions;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.WireNames;
import dev.sluice.iot.device.catalog.Catalogs;
import dev.sluice.iot.device.catalog.Footprint;
import dev.sluice.iot.device.catalog.SettingsBudget;
import dev.sluice.iot.value.ValueJson;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/** Changes rules. */
@Component
@ConditionalOnRole(Role.API)
class AlarmRuleStore {
    private static final int MAX_PER_TENANT = 1000;

    private final JdbcClient jdbc;
    private final ConfigVersions versions;
    private final AlarmRules rules;
    private final Catalogs catalogs;
    private final SettingsBudget budget;

    AlarmRuleStore(
            JdbcClient jdbc, ConfigVersions versions, AlarmRules rules, Catalogs catalogs, SettingsBudget budget) {
        this.jdbc = jdbc;
        this.versions = versions;
        this.rules = rules;
        this.catalogs = catalogs;
        this.budget = budget;
    }

    /** The rule's id is not looked at. */
    @Transactional
    void save(AlarmRule rule) {
        TenantId tenant = rule.tenant().id();
        Trigger trigger = rule.trigger();
        SettingsBudget.Growth growth = budget.open(tenant);
        AlarmRule old = rules.current().named(tenant, rule.name());
        if (old == null && rules.current().of(tenant).size() >= MAX_PER_TENANT) {
            throw Problem.conflict("A tenant has at most " + MAX_PER_TENANT
                    + " alarm rules. Delete one first, or let one rule's patterns cover more points.");
        }
        growth.add(footprint(rule).minus(old == null ? Footprint.NONE : footprint(old)));
        long id = jdbc.sql("""
                INSERT INTO alarm_rules (tenant_id, name, points, condition, threshold, clear_at, for_ms, severity, notify, time_zone, active_during, message)
                VALUES (?, ?, ?::jsonb, ?, ?::json, ?, ?, ?, ?::json, ?, ?, ?)
                ON CONFLICT (tenant_id, name) DO UPDATE
                SET points = excluded.points, condition = excluded.condition, threshold = excluded.threshold,
                    clear_at = excluded.clear_at, for_ms = excluded.for_ms, severity = excluded.severity,
                    notify = excluded.notify, time_zone = excluded.time_zone,
                    active_during = excluded.active_during, message = excluded.message
                RETURNING id""")
                .params(
                        tenant.value(),
                        rule.name(),
                        rule.points().toJson(),
                        WireNames.of(trigger.condition()),
                        ValueJson.scalar(trigger.threshold()))
                .param(trigger.clearAt())
                .params(
                        trigger.delay(),
                        WireNames.of(rule.severity()),
                        NotifyStep.toJson(rule.steps()),
                        rule.timeZone().getId())
                .param(trigger.hours() == null ? null : trigger.hours().text())
                .param(rule.message())
                .query(Long.class)
                .single();
        // The hours that they wait for may have changed.
        jdbc.sql("UPDATE alarm_notices SET due_at = now() WHERE rule_id = ? AND deferred")
                .param(id)
                .update();
        versions.changed(AlarmRules.TOPIC, id);
    }

    @Transactional
    void delete(AlarmRule rule) {
        jdbc.sql("DELETE FROM alarm_rules WHERE id = ?").param(rule.id()).update();
        versions.changed(AlarmRules.TOPIC, rule.id());
    }

    private Footprint footprint(AlarmRule rule) {
        return rule.footprint()
                .plus(Footprint.ofWatches(catalogs.current()
                        .select(rule.tenant().id(), rule.points())
                        .count()));
    }
}
