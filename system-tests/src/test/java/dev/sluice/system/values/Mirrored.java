package dev.sluice.system.values;

import dev.sluice.testing.Servers;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Reads the mirror table itself, which the API does only when Redis can't answer. */
final class Mirrored {

    private Mirrored() {}

    /** By point name. */
    static List<JsonNode> values(Servers servers, Site site, String device) {
        return servers.jdbc()
                .sql("""
                SELECT v.value FROM point_values v JOIN points p ON p.id = v.point_id
                JOIN devices d ON d.id = p.device_id JOIN tenants t ON t.id = d.tenant_id
                WHERE t.name = ? AND d.name = ? ORDER BY p.name""")
                .params(site.customer().name(), device)
                .query((row, n) -> JsonMapper.shared().readTree(row.getString(1)))
                .list();
    }
}
