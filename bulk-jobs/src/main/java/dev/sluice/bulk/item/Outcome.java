package dev.sluice.bulk.item;

import dev.sluice.bulk.action.ItemResult;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.StringNode;

/**
 * Where an item stands after an attempt. A pending one is attempted again at {@code dueAt}.
 *
 * @param response JSON text, as is {@code kept}
 * @param deferredSince when Retry-After first put the item off, or 0
 */
public record Outcome(
        int index,
        ItemStatus status,
        int attempts,
        @Nullable String errorCode,
        @Nullable String error,
        @Nullable String response,
        long dueAt,
        long deferredSince,
        @Nullable String kept) {
    private static final int MAX_ERROR_CHARS = 1000;
    private static final int MAX_RESPONSE_CHARS = 4096;

    public Outcome(
            int index,
            ItemStatus status,
            int attempts,
            @Nullable String errorCode,
            @Nullable String error,
            @Nullable String response,
            long dueAt,
            long deferredSince) {
        this(index, status, attempts, errorCode, error, response, dueAt, deferredSince, null);
    }

    public static Outcome ended(int index, ItemResult result, int attempts) {
        ItemStatus status = result.kind() == ItemResult.Kind.SUCCEEDED ? ItemStatus.SUCCEEDED : ItemStatus.FAILED;
        return new Outcome(
                index,
                status,
                attempts,
                storable(result.errorCode()),
                storable(result.error()),
                storable(result.response()),
                0,
                0,
                Objects.toString(result.kept(), null));
    }

    public static Outcome pending(int index, ItemResult result, int attempts, long dueAt, long deferredSince) {
        return new Outcome(
                index,
                ItemStatus.PENDING,
                attempts,
                storable(result.errorCode()),
                storable(result.error()),
                storable(result.response()),
                dueAt,
                deferredSince);
    }

    /** PostgreSQL's text can't hold NUL, and one such outcome would block a whole commit. */
    private static @Nullable String storable(@Nullable String text) {
        return text == null ? null : cut(text, MAX_ERROR_CHARS).replace('\0', '\uFFFD');
    }

    private static @Nullable String storable(@Nullable JsonNode response) {
        if (response == null || response.isMissingNode()) {
            return null;
        }
        String json;
        try {
            json = response.toString();
        } catch (RuntimeException e) {
            json = StringNode.valueOf("The response can't be written as JSON: " + e)
                    .toString();
        }
        return json.length() <= MAX_RESPONSE_CHARS
                ? json
                : StringNode.valueOf(cut(response.isString() ? response.asString() : json, MAX_RESPONSE_CHARS))
                        .toString();
    }

    private static String cut(String text, int max) {
        return text.length() <= max
                ? text
                : text.substring(0, Character.isHighSurrogate(text.charAt(max - 1)) ? max - 1 : max) + "…";
    }
}
