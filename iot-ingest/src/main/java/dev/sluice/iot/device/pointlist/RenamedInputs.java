package dev.sluice.iot.device.pointlist;

import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.config.ConfigVersions;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.DeviceStore;
import dev.sluice.iot.device.catalog.Catalogs;
import dev.sluice.iot.device.catalog.DeviceRenamed;
import dev.sluice.iot.device.catalog.PointRenamed;
import dev.sluice.iot.expression.Expression;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.springframework.context.event.EventListener;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Has the expressions of points and templates follow a device's new name, and keeps a renamed point from leaving a total. */
@Component
@ConditionalOnRole(Role.API)
class RenamedInputs {

    private final JdbcClient jdbc;
    private final Catalogs catalogs;
    private final ConfigVersions versions;
    private final TemplateStore templates;

    RenamedInputs(JdbcClient jdbc, ConfigVersions versions, TemplateStore templates, Catalogs catalogs) {
        this.catalogs = catalogs;
        this.jdbc = jdbc;
        this.versions = versions;
        this.templates = templates;
    }

    @EventListener
    void follow(DeviceRenamed rename) {
        for (TenantId viewer : rename.device().viewers()) {
            UnaryOperator<String> rewrite =
                    text -> new Expression(text).withDeviceRenamed(rename.fromFor(viewer), rename.toFor(viewer));
            jdbc.sql(
                            "SELECT DISTINCT p.settings ->> 'expression' FROM points p JOIN devices d ON d.id = device_id WHERE tenant_id = ? AND NOT removed AND p.settings ->> 'expression' IS NOT NULL")
                    .param(viewer.value())
                    .query((row, n) -> row.getString(1))
                    .list()
                    .forEach(text -> replace(viewer, text, rewrite.apply(text)));
            jdbc.sql(
                            "SELECT m.name, t.name FROM device_templates m JOIN tenants t ON t.id = tenant_id WHERE tenant_id = ? AND jsonb_path_exists(points, '$[*].settings.expression')")
                    .param(viewer.value())
                    .query((row, n) -> Map.entry(row.getString(1), new Tenant(viewer, row.getString(2))))
                    .list()
                    .forEach(one -> templates.savePoints(
                            one.getValue(),
                            one.getKey(),
                            templates.points(one.getValue(), one.getKey()).stream()
                                    .map(point -> TemplateParameters.withExpression(point, rewrite))
                                    .toList()));
        }
    }

    @EventListener
    void check(PointRenamed rename) {
        rename.namesByViewer(catalogs.fresh())
                .forEach((viewer, devices) -> jdbc.sql(
                                "SELECT p.settings ->> 'expression', d.name FROM points p JOIN devices d ON d.id = device_id WHERE tenant_id = ? AND NOT removed AND p.settings ->> 'expression' IS NOT NULL")
                        .param(viewer.value())
                        .query(row -> {
                            new Expression(row.getString(1))
                                    .checkPointRename(row.getString(2), devices, rename.from(), rename.to());
                        }));
    }

    private void replace(TenantId tenant, String before, String after) {
        if (!before.equals(after)) {
            jdbc.sql("""
   UPDATE points p SET settings = jsonb_set(p.settings, '{expression}', to_jsonb(?::text)) FROM devices d
   WHERE d.id = device_id AND tenant_id = ? AND p.settings ->> 'expression' = ? RETURNING d.id""")
                    .params(after, tenant.value(), before)
                    .query((row, n) -> row.getLong(1))
                    .set()
                    .forEach(device -> versions.changed(DeviceStore.TOPIC, device));
        }
    }
}
