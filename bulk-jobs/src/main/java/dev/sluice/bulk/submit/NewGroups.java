package dev.sluice.bulk.submit;

import dev.sluice.bulk.catalog.Actions;
import dev.sluice.bulk.group.GroupSignals;
import dev.sluice.bulk.group.PendingQuota;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.group.TaskGroups;
import dev.sluice.bulk.partition.Partitionings;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/** Makes a group of an upload that has been read to its end. */
@Component
class NewGroups {

    private final JdbcClient jdbc;
    private final Actions actions;
    private final Uploads uploads;
    private final PendingQuota quota;
    private final Partitionings partitionings;
    private final TaskGroups groups;
    private final GroupSignals signals;

    NewGroups(
            JdbcClient jdbc,
            Actions actions,
            Uploads uploads,
            PendingQuota quota,
            Partitionings partitionings,
            TaskGroups groups,
            GroupSignals signals) {
        this.jdbc = jdbc;
        this.actions = actions;
        this.uploads = uploads;
        this.quota = quota;
        this.partitionings = partitionings;
        this.groups = groups;
        this.signals = signals;
    }

    @Transactional
    TaskGroup create(long key, Submission submission, ItemSpooler items, @Nullable String fingerprint) {
        actions.hold(submission.tenant(), submission.action().name());
        uploads.finish(key, items.rest());
        quota.admit(submission.tenant().id(), items.total());
        UUID id = UUID.randomUUID();
        int partition = partitionings.current().partitionOf(id);
        Instant startAt = submission.startAt();
        jdbc.sql("""
                        INSERT INTO task_groups (key, id, tenant_id, action, partition, priority, batch_size, status, total,
                            submitted_by, name, start_at, idempotency_key, fingerprint)
                        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""")
                .params(
                        key,
                        id,
                        submission.tenant().id().value(),
                        submission.action().name(),
                        partition)
                .params(submission.priority().weight(), submission.action().batchSize())
                .params(
                        startAt != null && startAt.isAfter(Instant.now()) ? "scheduled" : "queued",
                        items.total(),
                        submission.submittedBy())
                .param(submission.name())
                .param(startAt == null ? null : startAt.atOffset(ZoneOffset.UTC))
                .param(submission.idempotencyKey())
                .param(fingerprint)
                .update();
        signals.changed(partition);
        return groups.byKey(key);
    }
}
