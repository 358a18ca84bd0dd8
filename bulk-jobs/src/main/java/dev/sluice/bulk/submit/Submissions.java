package dev.sluice.bulk.submit;

import dev.sluice.bulk.BulkSettings;
import dev.sluice.bulk.group.PendingQuota;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.group.TaskGroups;
import dev.sluice.core.input.Upload;
import dev.sluice.core.problem.Problem;
import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Accepts an upload whole or not at all, and only once for each idempotency key. */
@Component
class Submissions {

    private static final Logger log = LoggerFactory.getLogger(Submissions.class);

    private final Uploads uploads;
    private final NewGroups newGroups;
    private final TaskGroups groups;
    private final PendingQuota quota;
    private final TransactionTemplate transaction;
    private final BulkSettings settings;

    Submissions(
            Uploads uploads,
            NewGroups newGroups,
            TaskGroups groups,
            PendingQuota quota,
            TransactionTemplate transaction,
            BulkSettings settings) {
        this.uploads = uploads;
        this.newGroups = newGroups;
        this.groups = groups;
        this.quota = quota;
        this.transaction = transaction;
        this.settings = settings;
    }

    TaskGroup submit(Submission submission, Upload upload) throws IOException {
        Fingerprint fingerprint = new Fingerprint(submission, upload.format());
        Optional<TaskGroup> earlier = earlier(submission);
        if (earlier.isPresent()) {
            return repeat(earlier.get(), upload, fingerprint);
        }
        long key = uploads.begin(submission.tenant().id(), submission.idempotencyKey());
        try {
            // The first upload with this key may have finished since we looked.
            earlier = earlier(submission);
            if (earlier.isEmpty()) {
                return store(key, submission, upload, fingerprint);
            }
        } catch (RuntimeException e) {
            discard(key);
            throw e;
        }
        discard(key);
        return repeat(earlier.get(), upload, fingerprint);
    }

    private Optional<TaskGroup> earlier(Submission submission) {
        return Optional.ofNullable(submission.idempotencyKey())
                .flatMap(key -> groups.byIdempotencyKey(submission.tenant().id(), key));
    }

    private TaskGroup store(long key, Submission submission, Upload upload, Fingerprint fingerprint) {
        boolean idempotent = submission.idempotencyKey() != null;
        long room = quota.room(submission.tenant().id());
        ItemSpooler items = new ItemSpooler(
                submission.action().batchSize(),
                chunks -> transaction.executeWithoutResult(status -> uploads.append(key, chunks)));
        Reader body = upload.reader(null, idempotent ? fingerprint::tap : UnaryOperator.identity());
        new ItemReader(submission.tenant(), submission.action(), settings, json -> {
                    if (items.total() >= room) {
                        throw quota.exceeded(submission.tenant().id());
                    }
                    items.accept(json);
                })
                .read(upload.format(), body, submission.decimals());
        return newGroups.create(key, submission, items, idempotent ? fingerprint.value() : null);
    }

    private static TaskGroup repeat(TaskGroup earlier, Upload upload, Fingerprint fingerprint) throws IOException {
        upload.reader(null, fingerprint::tap).transferTo(Writer.nullWriter());
        if (!fingerprint.value().equals(earlier.fingerprint())) {
            throw Problem.of(
                    422,
                    "idempotency-key-reused",
                    "This Idempotency-Key made the group " + earlier.id()
                            + " from another body or other parameters. Use a new key.");
        }
        return earlier;
    }

    private void discard(long key) {
        try {
            uploads.discard(key);
        } catch (RuntimeException e) {
            log.warn("A refused upload will be deleted later: {}", e.getMessage());
        }
    }
}
