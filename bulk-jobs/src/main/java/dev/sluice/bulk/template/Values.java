package dev.sluice.bulk.template;

import dev.sluice.bulk.action.ActionCall;
import dev.sluice.bulk.action.Item;
import dev.sluice.core.access.Tenant;
import java.util.Map;
import java.util.UUID;
import tools.jackson.databind.JsonNode;

/**
 * What the placeholders stand for in one call.
 *
 * @param item the item, or for a whole batch the array of its items
 */
public record Values(String id, int index, int attempt, String tenant, Map<String, String> secrets, JsonNode item) {
    public static Values of(ActionCall call, Item item) {
        return new Values(item.id(), item.index(), call.attempt(), call.tenant().name(), call.secrets(), item.value());
    }

    /** For an item that is being uploaded, and has no id yet. */
    public static Values forCheck(Tenant tenant, Map<String, String> secrets, JsonNode item) {
        return new Values(new UUID(0, 0) + "_0", 0, 1, tenant.name(), secrets, item);
    }

    public Values forBatch(String batchId, JsonNode items) {
        return new Values(batchId, index, attempt, tenant, secrets, items);
    }

    @Override
    public String toString() {
        return id;
    }
}
