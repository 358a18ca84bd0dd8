package com.example;

import dev.sluice.bulk.action.ActionCall;
import dev.sluice.bulk.action.BulkAction;
import dev.sluice.bulk.action.Item;
import dev.sluice.bulk.action.ItemProblem;
import dev.sluice.bulk.action.ItemResult;
import dev.sluice.core.access.Tenant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import tools.jackson.databind.JsonNode;

/** An action that writes each item's text to a file of its own. */
public class WriteFile implements BulkAction {

    @Override
    public String type() {
        return "write-file";
    }

    @Override
    public List<ItemProblem> check(Tenant tenant, JsonNode item) {
        return item.path("text").isString() ? List.of() : List.of(new ItemProblem("text", "is required."));
    }

    @Override
    public CompletionStage<List<ItemResult>> perform(ActionCall call) {
        Path folder = Path.of(call.settings().required("folder").asString());
        return CompletableFuture.completedFuture(
                call.items().stream().map(item -> write(folder, item)).toList());
    }

    private static ItemResult write(Path folder, Item item) {
        try {
            // Named by the item's id, so that a repeat does no harm.
            Files.writeString(
                    folder.resolve(item.id()), item.value().get("text").asString());
            return ItemResult.succeeded();
        } catch (IOException e) {
            return ItemResult.retryable("not-written", e.toString());
        }
    }
}
