package dev.sluice.bulk.execution;

import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A Spring Batch job execution: one stretch of one round, between its start and an end, a pause or a handover. */
record Execution(
        long id,
        UUID taskGroupId,
        String tenant,
        String action,
        int round,
        String status,
        @Nullable Instant startedAt,
        @Nullable Instant endedAt,
        List<Step> steps) {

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
