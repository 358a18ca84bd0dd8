package dev.sluice.bulk.submit;

import dev.sluice.bulk.BulkSettings;
import dev.sluice.bulk.IndexedQueries;
import dev.sluice.bulk.catalog.Action;
import dev.sluice.bulk.catalog.Actions;
import dev.sluice.bulk.group.GroupSignals;
import dev.sluice.bulk.group.PendingQuota;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.group.TaskGroupStatus;
import dev.sluice.bulk.group.TaskGroups;
import dev.sluice.bulk.read.ItemReader;
import dev.sluice.bulk.read.ItemSink;
import dev.sluice.bulk.read.ReadOptions;
import dev.sluice.bulk.slice.Slices;
import dev.sluice.core.access.Caller;
import dev.sluice.core.input.Upload;
import dev.sluice.core.problem.Problem;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Adds an upload to an open group whole or not at all, and only once for each idempotency key. */
@Component
public class Appends {

    private final JdbcClient jdbc;
    private final IndexedQueries queries;
    private final TaskGroups groups;
    private final Actions actions;
    private final Uploads uploads;
    private final Duplicates duplicates;
    private final Slices slices;
    private final PendingQuota quota;
    private final GroupSignals signals;
    private final BulkSettings settings;

    Appends(
            JdbcClient jdbc,
            IndexedQueries queries,
            TaskGroups groups,
            Actions actions,
            Uploads uploads,
            Duplicates duplicates,
            Slices slices,
            PendingQuota quota,
            GroupSignals signals,
            BulkSettings settings) {
        this.jdbc = jdbc;
        this.queries = queries;
        this.groups = groups;
        this.actions = actions;
        this.uploads = uploads;
        this.duplicates = duplicates;
        this.slices = slices;
        this.quota = quota;
        this.signals = signals;
        this.settings = settings;
    }

    TaskGroup append(Caller caller, String id, ReadOptions reading, @Nullable String idempotencyKey, Upload upload) {
        TaskGroup group = groups.require(caller, id);
        Action action = actions.require(group.owner(), group.action());
        action.handler().requiredScopes().forEach(caller::require);
        var fingerprint = new Fingerprint(reading, upload.format());
        if (isRepeat(group, idempotencyKey, () -> fingerprint.ofRest(upload))) {
            return group;
        }
        if (group.loads()) {
            throw Problem.conflict("The group loads its own items, and takes no others.");
        }
        requireOpen(group);
        var row = new UploadRow(uploads, quota, group.tenantId(), null);
        try {
            var items = new ItemSpooler(group.batchSize(), group.uniqueBy(), row::append);
            ItemReader.Summary summary = reader(group, action, reading, items).read(upload, fingerprint::tap);
            row.append(items.rest());
            String digest = fingerprint.value();
            return queries.inTransaction(
                    () -> commit(groups.lock(group.key()), row.begin(), summary, idempotencyKey, digest));
        } finally {
            row.discard();
        }
    }

    /** Adds a page of a load, whose invalid items fail. {@code around} runs in the transaction, and is given the adding to do. */
    public void appendLoaded(TaskGroup group, List<String> page, Consumer<Runnable> around) {
        Action action = actions.require(group.owner(), group.action());
        var row = new UploadRow(uploads, quota, group.tenantId(), null);
        try {
            var items = new ItemSpooler(group.batchSize(), group.uniqueBy(), row::append);
            ItemReader.Summary summary = reader(
                            group,
                            action,
                            ReadOptions.SKIPPING,
                            (line, json, fault) -> items.add(group.total() + line, json, fault))
                    .readEach(page);
            row.append(items.rest());
            queries.inTransaction(() -> {
                TaskGroup locked = groups.lock(group.key());
                around.accept(() -> commit(locked, row.begin(), summary, null, ""));
                return locked;
            });
        } finally {
            row.discard();
        }
    }

    private ItemReader reader(TaskGroup group, Action action, ReadOptions reading, ItemSink sink) {
        return new ItemReader(group.owner(), action, settings, reading, sink).forGroup(group.uniqueBy(), true);
    }

    /** Lets the items from an index on run, and fails the duplicates among them. Call it in the transaction that added them. */
    TaskGroup admit(TaskGroup group, int fromIndex) {
        if (group.grows()) {
            slices.addFree(group.key(), fromIndex, group.total());
        }
        return group.uniqueBy() == null
                ? group
                : count(group, 0, duplicates.fail(group.key(), group.uniqueBy(), fromIndex));
    }

    private TaskGroup commit(
            TaskGroup before,
            long uploadKey,
            ItemReader.Summary summary,
            @Nullable String idempotencyKey,
            String fingerprint) {
        if (isRepeat(before, idempotencyKey, () -> fingerprint)) {
            return before;
        }
        requireOpen(before);
        if ((long) before.total() + summary.total() > settings.maxItems()) {
            throw Problem.tooLarge(
                    "A group holds at most " + settings.maxItems() + " items. Close this one, and open another.");
        }
        if (idempotencyKey != null) {
            jdbc.sql("INSERT INTO task_appends VALUES (?, ?, ?)")
                    .params(before.key(), idempotencyKey, fingerprint)
                    .update();
        }
        uploads.moveTo(uploadKey, before.key(), before.total());
        TaskGroup after = admit(count(before, summary.total(), summary.invalid()), before.total());
        quota.check(before.tenantId());
        signals.changed(List.of(before.key()));
        return after;
    }

    private TaskGroup count(TaskGroup group, int items, int unsent) {
        return groups.changedBy(
                        "UPDATE task_groups g SET total = total + ?, failed = failed + ?, invalid = invalid + ?, excused_failures = excused_failures + ? WHERE key = ?",
                        items,
                        unsent,
                        unsent,
                        unsent,
                        group.key())
                .get(0);
    }

    private boolean isRepeat(TaskGroup group, @Nullable String idempotencyKey, Supplier<String> fingerprint) {
        Optional<String> earlier = Optional.ofNullable(idempotencyKey)
                .flatMap(key -> jdbc.sql(
                                "SELECT fingerprint FROM task_appends WHERE group_key = ? AND idempotency_key = ?")
                        .params(group.key(), key)
                        .query(String.class)
                        .optional());
        if (earlier.isPresent() && !earlier.get().equals(fingerprint.get())) {
            throw Problem.of(
                    422,
                    "idempotency-key-reused",
                    "This Idempotency-Key appended another body to this group, or had other parameters. Use a new key.");
        }
        return earlier.isPresent();
    }

    private static void requireOpen(TaskGroup group) {
        if (group.status() == TaskGroupStatus.CANCELLED) {
            throw Problem.conflict("The group is cancelled, so it takes no more items.");
        }
        if (!group.open()) {
            throw Problem.conflict(
                    group.closedReason() != null
                            ? "The group was open for too long, and has been closed. Put these items in a new one."
                            : "The group is closed. Only one that was made with open=true takes more items, until it is closed.");
        }
    }
}
