package dev.sluice.bulk.submit;

import dev.sluice.bulk.catalog.Action;
import dev.sluice.bulk.group.Priority;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.input.Decimals;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** What a request asks for, apart from its items. */
record Submission(
        Tenant tenant,
        String submittedBy,
        Action action,
        @Nullable String name,
        Priority priority,
        @Nullable Instant startAt,
        @Nullable Decimals decimals,
        @Nullable String idempotencyKey,
        @Nullable FailureLimit pauseAtFailures,
        @Nullable String traceparent) {}
