package dev.sluice.bulk.item;

import org.jspecify.annotations.Nullable;

/**
 * Where an item stands after an attempt. A pending one is attempted again at {@code dueAt}.
 *
 * @param response JSON text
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
        long deferredSince) {}
