package dev.sluice.bulk.rest;

import dev.sluice.bulk.action.CallWithoutGroup;
import dev.sluice.bulk.action.Item;
import dev.sluice.bulk.action.SourceRequest;
import dev.sluice.core.access.Tenant;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** The request for a page, as a call whose one item holds the parameters. */
record PageCall(SourceRequest request, Duration timeout, String id, JsonNode value) implements CallWithoutGroup, Item {
    @Override
    public String action() {
        return "source";
    }

    @Override
    public JsonNode settings() {
        return request.settings();
    }

    @Override
    public Map<String, String> secrets() {
        return request.secrets();
    }

    @Override
    public Tenant tenant() {
        return request.tenant();
    }

    @Override
    public String submittedBy() {
        return "source";
    }

    @Override
    public boolean batched() {
        return false;
    }

    @Override
    public List<Item> items() {
        return List.of(this);
    }

    @Override
    public int index() {
        return 0;
    }

    @Override
    public String json() {
        return value.toString();
    }
}
