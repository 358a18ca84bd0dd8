package dev.sluice.bulk.rest;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.bulk.action.ItemResult;
import dev.sluice.bulk.http.Expectation;
import dev.sluice.core.problem.Problem;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/** The parts of a reply that an action keeps for a group that follows. */
public final class KeptFields {
    private static final int MOST_FIELDS = 20;
    private static final int MOST_CHARS = 4096;

    private final Map<String, JsonPointer> places = new LinkedHashMap<>();

    /** Throws a {@link Problem} that names the field at fault. */
    public KeptFields(Map<String, @Nullable String> keep) {
        if (keep.size() > MOST_FIELDS) {
            throw Problem.invalid("keep", "may have up to " + MOST_FIELDS + " fields.");
        }
        keep.forEach((field, place) -> {
            if (place == null || !field.matches("[^{}\\p{Cc}]{1,200}")) {
                throw Problem.invalid(
                        "keep", "must give each field a place in the reply, as in {\"id\": \"/data/id\"}.");
            }
            places.put(field, Expectation.pointer("keep", place));
        });
    }

    /** A part that is missing or too long is null, so that no older field of the item can pass for it. */
    ItemResult addTo(ItemResult result) {
        if (places.isEmpty() || result.kind() != ItemResult.Kind.SUCCEEDED) {
            return result;
        }
        JsonNode reply = requireNonNullElse(result.response(), MissingNode.getInstance());
        ObjectNode kept = JsonNodeFactory.instance.objectNode();
        places.forEach((field, place) -> {
            JsonNode part = reply.at(place);
            kept.set(field, part.isMissingNode() || part.toString().length() > MOST_CHARS ? kept.nullNode() : part);
        });
        return result.withKept(kept);
    }
}
