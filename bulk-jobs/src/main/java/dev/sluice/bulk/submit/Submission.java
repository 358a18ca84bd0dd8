package dev.sluice.bulk.submit;

import dev.sluice.bulk.catalog.Action;
import dev.sluice.bulk.group.Priority;
import dev.sluice.bulk.read.ReadOptions;
import dev.sluice.core.access.Tenant;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** What a request asks for, apart from its items. */
public record Submission(
        Tenant tenant,
        String submittedBy,
        Action action,
        @Nullable String name,
        Priority priority,
        @Nullable Instant startAt,
        ReadOptions reading,
        @Nullable String idempotencyKey,
        @Nullable FailureLimit pauseAtFailures,
        @Nullable String traceparent,
        @Nullable Instant expiresAt) {

    /** For items that Sluice submits itself. No call starts after {@code expiresAt}. */
    public static Submission own(
            Tenant tenant, String submittedBy, Action action, String name, Priority priority, Instant expiresAt) {
        return new Submission(
                tenant, submittedBy, action, name, priority, null, ReadOptions.NONE, null, null, null, expiresAt);
    }
}
