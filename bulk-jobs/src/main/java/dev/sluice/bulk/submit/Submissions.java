package dev.sluice.bulk.submit;

import dev.sluice.bulk.BulkSettings;
import dev.sluice.bulk.ExactJson;
import dev.sluice.bulk.group.PendingQuota;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.group.TaskGroups;
import dev.sluice.bulk.item.Chunk;
import dev.sluice.bulk.item.Chunker;
import dev.sluice.bulk.read.ItemReader;
import dev.sluice.bulk.read.ItemSink;
import dev.sluice.core.input.Upload;
import dev.sluice.core.problem.Problem;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;

/** Accepts an upload whole or not at all, and only once for each idempotency key. */
@Component
public class Submissions {

    private static final int MOST_PARAMS_CHARS = 64 * 1024;

    private final Uploads uploads;
    private final NewGroups newGroups;
    private final TaskGroups groups;
    private final PendingQuota quota;
    private final BulkSettings settings;

    Submissions(Uploads uploads, NewGroups newGroups, TaskGroups groups, PendingQuota quota, BulkSettings settings) {
        this.uploads = uploads;
        this.newGroups = newGroups;
        this.groups = groups;
        this.quota = quota;
        this.settings = settings;
    }

    TaskGroup submit(Submission submission, Upload upload) {
        Fingerprint fingerprint = new Fingerprint(submission, upload.format());
        UploadRow row = new UploadRow(uploads, quota, submission.tenant().id(), submission.idempotencyKey());
        Optional<TaskGroup> earlier = earlier(submission);
        try {
            if (earlier.isEmpty() && submission.idempotencyKey() != null) {
                // Its row holds the key, so that a second upload is refused while this one lasts.
                row.begin();
                // The first upload with this key may have finished since we looked.
                earlier = earlier(submission);
            }
            if (earlier.isEmpty()) {
                return newGroups.create(read(row, submission, upload, fingerprint));
            }
        } catch (RuntimeException e) {
            row.discard();
            throw e;
        }
        row.discard();
        return requireSame(earlier.get(), fingerprint.ofRest(upload));
    }

    /** Refuses what {@link #submitStored} would refuse for its items, and stores nothing. */
    public void check(Submission submission, String array) {
        reader(submission, (line, json, fault) -> {}).readJson(new StringReader(array), true);
    }

    /** Makes a group of a JSON array that fits in memory, in the caller's transaction. */
    public TaskGroup submitStored(Submission submission, String array) {
        List<Chunk> chunks = new ArrayList<>();
        Chunker chunker = new Chunker(submission.action().batchSize(), chunks::add);

        ItemReader.Summary summary = reader(submission, (line, json, fault) -> chunker.add(line, json))
                .readJson(new StringReader(array), true);
        chunker.flush();
        return newGroups
                .createAll(List.of(new NewGroups.Draft(
                        submission, null, new ItemBatch(chunks, List.of(), null), summary, null, null)))
                .get(0);
    }

    /** Makes a group that a source is to fill, in the caller's transaction. */
    public TaskGroup submitLoad(Submission submission, JsonNode params) {
        return newGroups
                .createAll(List.of(draftOfLoad(submission, null, null, params)))
                .get(0);
    }

    /** No body means no parameters. */
    static JsonNode paramsIn(Upload upload, UnaryOperator<InputStream> tap) {
        var text = new StringWriter();
        try {
            IOUtils.copyLarge(upload.reader(null, tap), text, 0, MOST_PARAMS_CHARS + 1);
        } catch (IOException e) {
            throw Upload.unreadable(e);
        }
        if (text.getBuffer().length() > MOST_PARAMS_CHARS) {
            throw Problem.tooLarge("A source's parameters are at most 64 KB.");
        }
        return ExactJson.parseOrQuote(text.toString().isBlank() ? "{}" : text.toString());
    }

    private static NewGroups.Draft draftOfLoad(
            Submission submission, @Nullable Long key, @Nullable String fingerprint, JsonNode params) {
        return new NewGroups.Draft(
                submission,
                key,
                new ItemBatch(List.of(), List.of(), null),
                new ItemReader.Summary(0, 0, List.of(), null),
                fingerprint,
                params);
    }

    private Optional<TaskGroup> earlier(Submission submission) {
        return Optional.ofNullable(submission.idempotencyKey())
                .flatMap(key -> groups.byIdempotencyKey(submission.tenant().id(), key));
    }

    private NewGroups.Draft read(UploadRow row, Submission submission, Upload upload, Fingerprint fingerprint) {
        boolean idempotent = submission.idempotencyKey() != null;
        if (submission.terms().loads()) {
            JsonNode params = paramsIn(upload, fingerprint::tap);
            return draftOfLoad(submission, row.key(), idempotent ? fingerprint.value() : null, params);
        }
        ItemSpooler items = new ItemSpooler(
                submission.action().batchSize(), submission.terms().uniqueBy(), row::append);
        ItemReader.Summary summary =
                reader(submission, items).read(upload, idempotent ? fingerprint::tap : UnaryOperator.identity());
        return new NewGroups.Draft(
                submission, row.key(), items.rest(), summary, idempotent ? fingerprint.value() : null, null);
    }

    private ItemReader reader(Submission submission, ItemSink sink) {
        return new ItemReader(submission.tenant(), submission.action(), settings, submission.reading(), sink)
                .forGroup(submission.terms().uniqueBy(), submission.terms().opens());
    }

    private static TaskGroup requireSame(TaskGroup earlier, @Nullable String fingerprint) {
        if (!Objects.equals(fingerprint, earlier.fingerprint())) {
            throw Problem.of(
                    422,
                    "idempotency-key-reused",
                    "This Idempotency-Key made the group " + earlier.id()
                            + " from another body or other parameters. Use a new key.");
        }
        return earlier;
    }
}
