package dev.sluice.bulk.execution;

import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A Spring Batch job execution: a stretch of one round, from its start until no slice is running or about to.
 *
 * @param exitCode tells a cancel from a pause, which both have the status STOPPED
 * @param steps {@code process}, which adds up the slices, and {@code report} if the round ended here
 * @param slices the worker steps of {@code process}
 */
record Execution(
        long id,
        UUID taskGroupId,
        String tenant,
        String action,
        int round,
        String status,
        @Nullable String exitCode,
        @Nullable Instant startedAt,
        @Nullable Instant endedAt,
        List<Step> steps,
        List<Step> slices) {

    /** The counts are of items: read from the database, succeeded, and failed for good. */
    record Step(
            String name,
            String status,
            long readCount,
            long writeCount,
            long failedCount,
            @Nullable String exitCode,
            @Nullable String exitMessage,
            @Nullable Instant startedAt,
            @Nullable Instant endedAt) {}
}
