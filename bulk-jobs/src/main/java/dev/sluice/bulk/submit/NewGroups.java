package dev.sluice.bulk.submit;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.sluice.bulk.IndexedQueries;
import dev.sluice.bulk.catalog.Action;
import dev.sluice.bulk.catalog.Actions;
import dev.sluice.bulk.group.PendingQuota;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.group.TaskGroups;
import dev.sluice.bulk.item.SourceLayouts;
import dev.sluice.bulk.load.Loads;
import dev.sluice.bulk.partition.Partitionings;
import dev.sluice.bulk.read.ItemReader;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.audit.AuditLog;
import dev.sluice.core.audit.RequestEntry;
import dev.sluice.core.database.SharedCommits;
import dev.sluice.core.problem.Problem;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;

/** Makes groups of uploads that have been read to their end. A tenant's uploads that end together share a transaction. */
@Component
class NewGroups {

    /**
     * An upload that has been read.
     *
     * @param key null if none of its items has been stored
     * @param rest the items that have not
     * @param params null unless its items are to be loaded
     */
    record Draft(
            Submission submission,
            @Nullable Long key,
            ItemBatch rest,
            ItemReader.Summary summary,
            @Nullable String fingerprint,
            @Nullable JsonNode params) {
        int total() {
            return summary.total();
        }

        @Nullable
        Integer pauseAtFailures() {
            FailureLimit limit = submission.pauseAtFailures();
            return limit == null ? null : limit.countOf(total());
        }
    }

    private static final String INSERT = """
            INSERT INTO task_groups AS g (key, id, tenant_id, action, partition, priority, batch_size, status, total,
                                          submitted_by, name, start_at, idempotency_key, fingerprint,
                order_by, traceparent, pause_at_failures, expires_at, invalid, failed, excused_failures, due_at, account,
                open, grows, window_hours, time_zone, unique_by)
            SELECT coalesce(key, nextval('task_group_keys')), id, ?, action, partition, priority, batch_size,
                   CASE WHEN start_at > now() THEN 'scheduled' ELSE 'queued' END, total, submitted_by, name, start_at,
                   idempotency_key, fingerprint,
                order_by, traceparent, pause_at_failures, expires_at, invalid, invalid, invalid,
                coalesce(due_at, CASE WHEN start_at > now() THEN start_at END), account, open, open, window_hours, time_zone, unique_by
            FROM unnest(?::bigint[], ?::uuid[], ?::text[], ?::int[], ?::int[], ?::int[], ?::int[], ?::text[], ?::text[],
                        ?::timestamptz[], ?::text[], ?::text[], ?::text[], ?::text[], ?::int[], ?::timestamptz[], ?::int[], ?::timestamptz[], ?::text[],
                ?::bool[], ?::text[], ?::text[], ?::text[])
            AS new (key, id, action, partition, priority, batch_size, total, submitted_by, name, start_at, idempotency_key, fingerprint,
                    order_by, traceparent, pause_at_failures, expires_at, invalid, due_at, account, open, window_hours, time_zone, unique_by)""";

    private final IndexedQueries queries;
    private final Actions actions;
    private final Uploads uploads;
    private final SourceLayouts layouts;
    private final PendingQuota quota;
    private final Partitionings partitionings;
    private final TaskGroups groups;
    private final AuditLog audit;
    private final Appends appends;
    private final Loads loads;
    private final LoadingCache<TenantId, SharedCommits<Draft, TaskGroup>> commits = Caffeine.newBuilder()
            .weakValues()
            .build(tenant -> new SharedCommits<>(this::createAll, NewGroups::isRefusal));

    NewGroups(
            IndexedQueries queries,
            Actions actions,
            Uploads uploads,
            SourceLayouts layouts,
            PendingQuota quota,
            Partitionings partitionings,
            TaskGroups groups,
            AuditLog audit,
            Appends appends,
            Loads loads) {
        this.loads = loads;
        this.queries = queries;
        this.actions = actions;
        this.uploads = uploads;
        this.layouts = layouts;
        this.quota = quota;
        this.partitionings = partitionings;
        this.groups = groups;
        this.audit = audit;
        this.appends = appends;
    }

    TaskGroup create(Draft draft) {
        return commits.get(draft.submission().tenant().id()).submit(draft);
    }

    /** They are one tenant's. It joins the caller's transaction, if there is one. */
    List<TaskGroup> createAll(List<Draft> drafts) {
        Tenant tenant = drafts.get(0).submission().tenant();
        return queries.inTransaction(() -> {
            holdActions(tenant, drafts);
            drafts.stream().map(Draft::key).filter(Objects::nonNull).forEach(uploads::finish);
            List<TaskGroup> created = insert(tenant, drafts);
            quota.check(tenant.id());
            Map<Long, ItemBatch> rests = new HashMap<>();
            for (int i = 0; i < drafts.size(); i++) {
                long key = created.get(i).key();
                rests.put(key, drafts.get(i).rest());
                // What is appended later may have other columns.
                Optional.ofNullable(
                                created.get(i).grows()
                                        ? null
                                        : drafts.get(i).summary().layout())
                        .ifPresent(layout -> layouts.insert(key, layout));
            }
            uploads.store(rests);
            List<TaskGroup> ready = IntStream.range(0, drafts.size())
                    .mapToObj(i -> begin(created.get(i), drafts.get(i)))
                    .toList();
            audit(drafts, ready);
            return ready;
        });
    }

    private TaskGroup begin(TaskGroup group, Draft draft) {
        Terms terms = draft.submission().terms();
        return draft.params() == null
                ? appends.admit(group, 0)
                : loads.add(group, terms.source(), terms.after(), draft.params());
    }

    private void holdActions(Tenant tenant, List<Draft> drafts) {
        Map<String, Action> held = new HashMap<>();
        for (Draft draft : drafts) {
            Action used = draft.submission().action();
            Action latest = held.computeIfAbsent(used.name(), name -> actions.hold(tenant, name));
            if (draft.submission().tentative() && !latest.equals(used)) {
                throw Problem.conflict("The action has just been changed. Send the items again.");
            }
        }
    }

    private void audit(List<Draft> drafts, List<TaskGroup> created) {
        List<AuditLog.Entry> entries = new ArrayList<>();
        for (int i = 0; i < drafts.size(); i++) {
            RequestEntry due = drafts.get(i).submission().audit();
            if (due != null) {
                entries.add(due.take(SubmissionController.locationOf(created.get(i)), created.get(i)));
            }
        }
        if (!entries.isEmpty()) {
            audit.insert(entries);
        }
    }

    /** In the order of the drafts. */
    private List<TaskGroup> insert(Tenant tenant, List<Draft> drafts) {
        List<UUID> ids = Stream.generate(UUID::randomUUID).limit(drafts.size()).toList();
        List<Submission> submissions = drafts.stream().map(Draft::submission).toList();
        Map<UUID, TaskGroup> created = groups
                .changedBy(
                        INSERT,
                        tenant.id().value(),
                        column(drafts, Draft::key),
                        column(ids, id -> id),
                        column(submissions, submission -> submission.action().name()),
                        column(ids, partitionings.current()::partitionOf),
                        column(submissions, submission -> submission.priority().weight()),
                        column(submissions, submission -> submission.action().batchSize()),
                        column(drafts, Draft::total),
                        column(submissions, Submission::submittedBy),
                        column(submissions, Submission::name),
                        column(submissions, Submission::startAt),
                        column(submissions, Submission::idempotencyKey),
                        column(drafts, Draft::fingerprint),
                        column(submissions, submission -> submission.action().orderBy()),
                        column(submissions, Submission::traceparent),
                        column(drafts, Draft::pauseAtFailures),
                        column(submissions, Submission::expiresAt),
                        column(drafts, draft -> draft.summary().invalid()),
                        column(submissions, Submission::dueAt),
                        column(
                                submissions,
                                submission ->
                                        actions.latest(submission.action()).accountNameOf(tenant.id())),
                        column(submissions, submission -> submission.terms().opens()),
                        column(submissions, submission -> submission.terms().window()),
                        column(submissions, submission -> submission.terms().timeZone()),
                        column(submissions, submission -> submission.terms().uniqueBy()))
                .stream()
                .collect(Collectors.toMap(TaskGroup::id, group -> group));
        return ids.stream().map(id -> requireNonNull(created.get(id))).toList();
    }

    private static <T> Object column(List<T> rows, Function<T, @Nullable Object> value) {
        return rows.stream()
                .map(row -> Objects.toString(value.apply(row), null))
                .toArray(String[]::new);
    }

    private static boolean isRefusal(RuntimeException failure) {
        return failure instanceof Problem || failure instanceof DataIntegrityViolationException;
    }
}
