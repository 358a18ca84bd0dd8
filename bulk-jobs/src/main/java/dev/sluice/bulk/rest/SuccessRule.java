package dev.sluice.bulk.rest;

import dev.sluice.bulk.template.Placeholder;
import dev.sluice.core.problem.Problem;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.NullNode;

/** The values that a reply, or an item's entry in one, must have, and where it gives its reason otherwise. */
final class SuccessRule {
    private final Map<JsonPointer, JsonNode> expected = new LinkedHashMap<>();
    private final @Nullable JsonPointer errorFrom;

    /** {@code prefix} goes before the names of the two fields in a refusal. */
    SuccessRule(String prefix, @Nullable JsonNode succeedsWhen, @Nullable String errorFrom) {
        String field = prefix + "succeedsWhen";
        JsonNode given = Objects.<JsonNode>requireNonNullElse(succeedsWhen, NullNode.getInstance());
        if (!given.isObject() && !given.isNull()) {
            throw Problem.invalid(field, "must be an object such as {\"/ok\": true}.");
        }
        given.forEachEntry((place, value) -> expected.put(pointer(field, place), value));
        this.errorFrom = errorFrom == null ? null : pointer(prefix + "errorFrom", errorFrom);
    }

    static JsonPointer pointer(String field, String text) {
        if (!text.isEmpty() && !text.startsWith("/")) {
            throw Problem.invalid(field, Problem.quote(text) + " is not a JSON pointer. Write it like /error/message.");
        }
        return JsonPointer.compile(text);
    }

    boolean expectsAnything() {
        return !expected.isEmpty();
    }

    /** Why this is no success, in the API's own words where it gives any. */
    Optional<String> fault(JsonNode reply) {
        return expected.entrySet().stream()
                .filter(wanted -> !matches(reply.at(wanted.getKey()), wanted.getValue()))
                .findFirst()
                .map(wanted -> reason(reply).orElseGet(() -> mismatch(reply, wanted.getKey(), wanted.getValue())));
    }

    Optional<String> reason(JsonNode reply) {
        return Optional.ofNullable(errorFrom)
                .map(reply::at)
                .filter(reason -> !saysNothing(reason))
                .map(Placeholder::textOf);
    }

    private static boolean saysNothing(JsonNode reason) {
        return reason.isMissingNode() || reason.toString().matches("null|false|0|\"\"|\\[]|\\{}");
    }

    /** Null matches a field that is absent too, and 1 matches 1.0. */
    private static boolean matches(JsonNode found, JsonNode wanted) {
        if (found.isMissingNode()) {
            return wanted.isNull();
        }
        return wanted.equals((one, other) -> isSame(one, other) ? 0 : 1, found);
    }

    private static boolean isSame(JsonNode one, JsonNode other) {
        if (one.isNumber() && other.isNumber()) {
            return one.decimalValue().compareTo(other.decimalValue()) == 0;
        }
        return one.equals(other);
    }

    private static String mismatch(JsonNode reply, JsonPointer place, JsonNode wanted) {
        JsonNode found = reply.at(place);
        return "the reply has " + (found.isMissingNode() ? "nothing" : found) + " at " + place + ", not " + wanted;
    }
}
