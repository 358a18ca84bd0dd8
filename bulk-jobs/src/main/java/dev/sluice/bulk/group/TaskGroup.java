package dev.sluice.bulk.group;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantId;
import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A group as it stood when it was read.
 *
 * @param startedAt when the present round first ran
 * @param finishedAt null until the last call has ended, which for a cancelled group may be a moment after the cancel
 * @param pauseAtFailures how many failed items pause it, counted from {@code excusedFailures}
 * @param expiresAt no call starts after it
 * @param key what its items and outcomes are stored under
 * @param executing whether some partition holds a slice of it
 * @param allowance goes up with each resume that allows {@code pauseAtFailures} more failures
 * @param acceptedAt {@code createdAt} to the microsecond
 * @param dueAt when it was first meant to run
 * @param account whose credentials its calls must use, or null if its action takes none
 * @param waitingUntil when the quota, the pause or the wait for its window ends
 * @param open whether it takes more items
 * @param grows whether it was made open
 * @param after the group whose succeeded items it takes
 * @param loadError why its load is waiting or has failed
 */
public record TaskGroup(
        UUID id,
        String tenant,
        @Nullable String name,
        String action,
        int partition,
        Priority priority,
        TaskGroupStatus status,
        @Nullable WaitingReason waitingReason,
        int round,
        int total,
        int succeeded,
        int failed,
        int cancelled,
        int pending,
        Instant createdAt,
        @Nullable Instant startAt,
        @Nullable Instant startedAt,
        @Nullable Instant finishedAt,
        @Nullable Integer pauseAtFailures,
        @Nullable Instant expiresAt,
        @JsonIgnore long key,
        @JsonIgnore TenantId tenantId,
        @JsonIgnore int batchSize,
        @JsonIgnore boolean executing,
        @JsonIgnore String submittedBy,
        @JsonIgnore @Nullable String fingerprint,
        @JsonIgnore int excusedFailures,
        @JsonIgnore int allowance,
        @JsonIgnore @Nullable String orderBy,
        @JsonIgnore @Nullable String traceparent,
        @JsonIgnore Instant acceptedAt,
        @JsonIgnore Instant dueAt,
        @JsonIgnore @Nullable String account,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Instant waitingUntil,
        boolean open,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable ClosedReason closedReason,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String window,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String timeZone,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String uniqueBy,
        @JsonIgnore boolean grows,
        @JsonIgnore @Nullable Window hours,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String source,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable UUID after,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String loadError) {

    /** Why a group was closed that nobody closed. */
    public enum ClosedReason {
        TIMEOUT
    }

    /** An index of the database has this number too. */
    public static final int MOST_ITEMS_IF_SMALL = 1000;

    /** A small group, or one that keeps an order, is one slice on its own partition, unless it grows. */
    public boolean runsWhole() {
        return !grows && (total <= MOST_ITEMS_IF_SMALL || orderBy != null);
    }

    /** Whether Sluice fetches its items. */
    public boolean loads() {
        return source != null || after != null;
    }

    public boolean isInWindowAt(Instant time) {
        return hours == null || hours.isOpenAt(time);
    }

    /** How many more items may fail before it pauses itself. */
    public int failuresLeft() {
        return pauseAtFailures == null ? Integer.MAX_VALUE : pauseAtFailures - (failed - excusedFailures);
    }

    public Tenant owner() {
        return new Tenant(tenantId, tenant);
    }

    public boolean ended() {
        return finishedAt != null;
    }
}
