package dev.sluice.bulk.item;

import java.util.List;

/**
 * What one call attempts: those items of a fixed index range that have no outcome yet.
 *
 * @param attempts how many are spent
 * @param dueAt the earliest time of the next attempt, or 0
 * @param deferredSince when Retry-After first put the job off, or 0
 */
public record Job(int first, int last, int attempts, long dueAt, long deferredSince, List<Entry> entries) {

    /** An item's index, and its JSON on one line. */
    public record Entry(int index, String json) {}

    public int chars() {
        int chars = 0;
        for (Entry entry : entries) {
            chars += entry.json().length();
        }
        return chars;
    }
}
