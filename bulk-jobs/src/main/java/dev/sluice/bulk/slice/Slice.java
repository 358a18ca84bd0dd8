package dev.sluice.bulk.slice;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A range of a group's items that are not all finished, with what its present run has done.
 *
 * @param end the index after its last item
 * @param partition null while it is free
 * @param stepId its Spring Batch step execution, which a small group gets late
 */
public record Slice(
        long groupKey,
        int first,
        int end,
        @Nullable Integer partition,
        @Nullable Instant startedAt,
        @Nullable Long stepId,
        int read,
        int succeeded,
        int failed) {

    public record Id(long groupKey, int first) {}

    /** {@code read} is the run's total, and the other counts are to be added. A complete slice has no open item left. */
    public record Progress(Id slice, int read, int succeeded, int failed, boolean complete) {}

    public Id id() {
        return new Id(groupKey, first);
    }

    public boolean isFree() {
        return partition == null;
    }

    public String stepName() {
        return "process:partition-" + partition + ":items-" + first + "-" + (end - 1);
    }
}
