package dev.sluice.bulk.schedule;

import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One firing. {@code reason} says why it was skipped. */
record ScheduleRun(
        Instant at,
        RunStatus status,
        @Nullable UUID taskGroupId,
        @Nullable String reason) {
    enum RunStatus {
        STARTED,
        SKIPPED
    }

    static ScheduleRun of(Instant at, @Nullable UUID taskGroupId, @Nullable String skippedBecause) {
        return new ScheduleRun(
                at, skippedBecause == null ? RunStatus.STARTED : RunStatus.SKIPPED, taskGroupId, skippedBecause);
    }
}
