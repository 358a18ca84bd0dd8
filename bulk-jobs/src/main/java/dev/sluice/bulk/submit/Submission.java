package dev.sluice.bulk.submit;

import dev.sluice.bulk.catalog.Action;
import dev.sluice.bulk.group.Priority;
import dev.sluice.bulk.read.ReadOptions;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.audit.RequestEntry;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a request asks for, apart from its items.
 *
 * @param tentative whether its action may be out of date, in which case it is to be refused
 * @param audit null where no request is behind it
 */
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
        @Nullable Instant dueAt,
        @Nullable Instant expiresAt,
        boolean tentative,
        @Nullable RequestEntry audit,
        Terms terms) {

    /** For items that Sluice submits itself. They count as due at {@code dueAt}, and no call starts once {@code expireAfter} has passed since. */
    public static Submission own(
            Tenant tenant,
            String submittedBy,
            Action action,
            String name,
            Priority priority,
            Instant dueAt,
            Duration expireAfter) {
        return own(tenant, submittedBy, action, name, priority, dueAt, expireAfter, Terms.NONE);
    }

    public static Submission own(
            Tenant tenant,
            String submittedBy,
            Action action,
            String name,
            Priority priority,
            Instant dueAt,
            Duration expireAfter,
            Terms terms) {
        return new Submission(
                tenant,
                submittedBy,
                action,
                name,
                priority,
                null,
                ReadOptions.NONE,
                null,
                null,
                null,
                dueAt,
                dueAt.plus(expireAfter),
                false,
                null,
                terms);
    }
}
