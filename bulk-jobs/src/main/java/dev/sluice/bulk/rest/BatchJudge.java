package dev.sluice.bulk.rest;

import dev.sluice.bulk.action.ItemResult;
import dev.sluice.bulk.http.Replies;
import dev.sluice.bulk.template.Placeholder;
import dev.sluice.bulk.template.Templates;
import dev.sluice.bulk.template.TextTemplate;
import dev.sluice.bulk.template.Values;
import dev.sluice.core.problem.Problem;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;

/** Finds each item's entry in the reply to a batch. An item whose entry is in doubt never passes for a success. */
final class BatchJudge {
    private final JsonPointer from;
    private final SuccessRule rule;
    private final @Nullable JsonPointer keyFrom;
    private final @Nullable TextTemplate key;
    private final boolean onlyFailures;

    BatchJudge(ItemResults given) {
        if (given.from() == null) {
            throw Problem.invalid(
                    "results.from",
                    "is required: a pointer to the reply's array, or \"\" where the reply is the array.");
        }
        from = SuccessRule.pointer("results.from", given.from());
        rule = new SuccessRule("results.", given.succeedsWhen(), given.errorFrom());
        keyFrom = given.keyFrom() == null ? null : SuccessRule.pointer("results.keyFrom", given.keyFrom());
        Templates templates = new Templates(Set.of());
        key = given.key() == null ? null : templates.text("results.key", given.key());
        templates.refuse(Placeholder::isOfBatch, "it names one item.");
        onlyFailures = Boolean.TRUE.equals(given.onlyFailures());
        if (keyFrom == null && (key != null || onlyFailures)) {
            throw Problem.invalid(
                    "results.keyFrom", "is required with key or onlyFailures: where an entry names its item.");
        }
    }

    void check(Values item) {
        keyOf(item, 0);
    }

    List<ItemResult> judge(JsonNode reply, List<Values> items) {
        JsonNode entries = reply.at(from);
        if (!entries.isArray()) {
            return allUnreadable(items, "has no array at " + Problem.quote(from), reply);
        }
        if (keyFrom != null) {
            return byKey(keyFrom, entries, items, reply);
        }
        if (entries.size() != items.size()) {
            return allUnreadable(items, "has " + entries.size() + " results for " + items.size() + " items", reply);
        }
        return entries.valueStream().map(this::result).toList();
    }

    private List<ItemResult> byKey(JsonPointer place, JsonNode entries, List<Values> items, JsonNode reply) {
        List<String> keys = IntStream.range(0, items.size())
                .mapToObj(i -> keyOf(items.get(i), i))
                .toList();
        Map<String, List<JsonNode>> found =
                entries.valueStream().collect(Collectors.groupingBy(entry -> Placeholder.textOf(entry.at(place))));
        if (onlyFailures && !Set.copyOf(keys).containsAll(found.keySet())) {
            return allUnreadable(items, "lists a failure that names no item of the call", reply);
        }
        return keys.stream()
                .map(name -> result(found.getOrDefault(name, List.of()), Collections.frequency(keys, name)))
                .toList();
    }

    /** Takes the entries that have an item's key, and how many items have it. */
    private ItemResult result(List<JsonNode> entries, int items) {
        if (entries.isEmpty()) {
            return onlyFailures ? ItemResult.succeeded() : Replies.unreadable("has no result for this item");
        }
        if (items > 1) {
            return Replies.unreadable("can't tell this item from another with the same key")
                    .withResponse(entries.get(0));
        }
        return entries.stream()
                .map(this::result)
                .max(Comparator.comparing(result -> result.kind() == ItemResult.Kind.FAILED))
                .orElseThrow();
    }

    private ItemResult result(JsonNode entry) {
        Optional<String> fault = rule.expectsAnything() ? rule.fault(entry) : rule.reason(entry);
        if (fault.isEmpty() && !onlyFailures) {
            return ItemResult.succeeded(entry);
        }
        return ItemResult.failed("rejected", fault.orElse("the target gave no reason"))
                .withResponse(entry);
    }

    private String keyOf(Values item, int place) {
        return key == null ? Integer.toString(place) : key.fill(item);
    }

    private static List<ItemResult> allUnreadable(List<Values> items, String fault, JsonNode reply) {
        return Collections.nCopies(items.size(), Replies.unreadable(fault).withResponse(reply));
    }
}
