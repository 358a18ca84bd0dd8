package dev.sluice.system.values;

import dev.sluice.testing.HttpTarget;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** Somewhere that a rule's messages go. */
record Pager(Site site, HttpTarget target, String action) implements AutoCloseable {
    static Pager of(Site site) {
        var pager = new Pager(site, new HttpTarget(), "pager-" + site.customer().name());
        pager.openTo(site.customer().name());
        return pager;
    }

    void openTo(String... tenants) {
        site.customer()
                .admin()
                .put("/admin/actions/" + action, Map.of("type", "rest", "url", target.url(), "tenants", tenants))
                .ok();
    }

    Map<String, Object> step(String to, String after) {
        return Map.of("action", action, "after", after, "item", Map.of("to", to));
    }

    List<JsonNode> messages(String to) {
        return target.calls().stream()
                .map(HttpTarget.Call::json)
                .filter(item -> item.required("to").asString().equals(to))
                .toList();
    }

    JsonNode await(String to, int number) {
        Site.eventually().until(() -> messages(to).size() >= number);
        return messages(to).get(number - 1);
    }

    @Override
    public void close() {
        target.close();
    }
}
