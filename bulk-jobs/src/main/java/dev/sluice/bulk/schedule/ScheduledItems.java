package dev.sluice.bulk.schedule;

import dev.sluice.bulk.ExactJson;
import dev.sluice.core.access.TenantId;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Edits the items that a tenant's schedules hold. */
@Component
public class ScheduledItems {

    private final JdbcClient jdbc;

    ScheduledItems(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    /** {@code edit} changes an item in place, and says whether it did. It joins the caller's transaction. */
    public void edit(TenantId tenant, String action, Predicate<ObjectNode> edit) {
        List<Long> ids = jdbc.sql(
                        "SELECT id FROM schedules WHERE tenant_id = ? AND action = ? AND source IS NULL ORDER BY id FOR UPDATE")
                .params(tenant.value(), action)
                .query((row, n) -> row.getLong(1))
                .list();
        for (long id : ids) {
            JsonNode items = ExactJson.parse(jdbc.sql("SELECT items FROM schedules WHERE id = ?")
                    .param(id)
                    .query(String.class)
                    .single());
            if (items.valueStream()
                    .map(item -> edit.test((ObjectNode) item))
                    .toList()
                    .contains(true)) {
                jdbc.sql("UPDATE schedules SET items = ? WHERE id = ?")
                        .params(textOf(List.copyOf(items.values())), id)
                        .update();
            }
        }
    }

    /** With an item on each line, a fault's line is its item's place. */
    static String textOf(List<JsonNode> items) {
        return items.stream().map(String::valueOf).collect(Collectors.joining(",\n", "[", "]"));
    }
}
