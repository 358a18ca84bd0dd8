package dev.sluice.iot.device.pointlist;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.budget.RequestMemory;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.PointDefinition;
import java.util.List;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.json.JsonMapper;

/** The table of device templates. */
@Repository
@ConditionalOnRole(Role.API)
class TemplateStore {

    record DeviceTemplate(String tenant, String name, String protocol, int pointCount, long deviceCount) {}

    private static final int MOST_PER_TENANT = 200;
    private static final String SELECT = """
            SELECT t.name AS tenant, m.name, m.protocol, jsonb_array_length(m.points) AS point_count,
                (SELECT count(*) FROM devices WHERE tenant_id = m.tenant_id AND settings ->> 'template' = m.name) AS device_count
            FROM device_templates m JOIN tenants t ON t.id = m.tenant_id
            """;

    private final JdbcClient jdbc;
    private final JsonMapper json;

    TemplateStore(JdbcClient jdbc, JsonMapper json) {
        this.jdbc = jdbc;
        this.json = json;
    }

    Optional<DeviceTemplate> find(Tenant owner, String name) {
        return jdbc.sql(SELECT + "WHERE m.tenant_id = ? AND m.name = ?")
                .params(owner.id().value(), name)
                .query(DeviceTemplate.class)
                .optional();
    }

    DeviceTemplate require(Tenant owner, String name) {
        return find(owner, name).orElseThrow(() -> Problem.notFound("device template", name));
    }

    Page<DeviceTemplate> list(Caller caller, PageRequest request) {
        List<DeviceTemplate> rows = jdbc.sql(SELECT + """
                        WHERE (:reader::bigint IS NULL OR m.tenant_id = :reader) AND (m.name || chr(1) || t.name) COLLATE "C" > :after
                        ORDER BY (m.name || chr(1) || t.name) COLLATE "C" LIMIT :limit""")
                .param("reader", caller.tenantIdOrNull())
                .param("after", request.afterText().replace('\0', ' '))
                .param("limit", request.fetchSize())
                .query(DeviceTemplate.class)
                .list();
        return request.page(rows, template -> template.name() + '\1' + template.tenant());
    }

    void save(Tenant owner, String name, String protocol) {
        jdbc.sql(
                        "INSERT INTO device_templates VALUES (?, ?, ?) ON CONFLICT (tenant_id, name) DO UPDATE SET protocol = excluded.protocol")
                .params(owner.id().value(), name, protocol)
                .update();
        long count = jdbc.sql("SELECT count(*) FROM device_templates WHERE tenant_id = ?")
                .param(owner.id().value())
                .query(Long.class)
                .single();
        if (count > MOST_PER_TENANT) {
            throw Problem.conflict("A tenant has at most " + MOST_PER_TENANT + " device templates. Delete some first.");
        }
    }

    List<PointDefinition> points(Tenant owner, String name) {
        String stored = jdbc.sql("SELECT points FROM device_templates WHERE tenant_id = ? AND name = ?")
                .params(owner.id().value(), name)
                .query((row, n) -> row.getString(1))
                .optional()
                .orElseThrow(() -> Problem.notFound("device template", name));
        RequestMemory.holdAtLeast(3L * stored.length());
        return json.readValue(stored, new TypeReference<>() {});
    }

    void savePoints(Tenant owner, String name, List<PointDefinition> points) {
        jdbc.sql("UPDATE device_templates SET points = ?::jsonb WHERE tenant_id = ? AND name = ?")
                .params(json.writeValueAsString(points), owner.id().value(), name)
                .update();
    }

    void delete(Tenant owner, String name) {
        jdbc.sql("DELETE FROM device_templates WHERE tenant_id = ? AND name = ?")
                .params(owner.id().value(), name)
                .update();
    }
}
