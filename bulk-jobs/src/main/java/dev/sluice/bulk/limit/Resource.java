package dev.sluice.bulk.limit;

import org.jspecify.annotations.Nullable;

/** A downstream system and its limits, counted in calls. Null means no limit. */
public record Resource(
        String resourceKey,
        @Nullable Double ratePerSecond,
        @Nullable Integer maxConcurrency,
        boolean paused) {

    public static Resource unlimited(String resourceKey) {
        return new Resource(resourceKey, null, null, false);
    }
}
