package dev.sluice.bulk.submit;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.bulk.action.CallWithoutGroup;
import dev.sluice.bulk.action.Item;
import dev.sluice.bulk.catalog.Action;
import dev.sluice.bulk.item.Chunker;
import dev.sluice.bulk.item.Job;
import dev.sluice.bulk.read.ItemReader;
import dev.sluice.bulk.read.ItemSink;
import dev.sluice.bulk.template.Previewable;
import dev.sluice.bulk.template.UnusableItemException;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.budget.RequestMemory;
import dev.sluice.core.problem.InputError;
import dev.sluice.core.problem.Problem;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.util.RawValue;

/** Keeps the start of an upload, and shows what the action would make of it. */
final class Previewer implements ItemSink {
    /** A type that can't show its {@code requests} has none. {@code invalid} counts the rows to be skipped, if any. */
    record Preview(
            int total,
            List<JsonNode> items,
            @JsonInclude(JsonInclude.Include.NON_EMPTY) List<JsonNode> requests,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            Integer invalid,

            @JsonInclude(JsonInclude.Include.NON_EMPTY) List<InputError> errors,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            Boolean more) {}

    private static final int ITEMS = 20;
    private static final int MAX_CHARS_OF_ALL = 1 << 20;
    private static final int REQUESTS = 3;

    private final Tenant tenant;

    private final Action action;
    private final List<JsonNode> items = new ArrayList<>();
    private final List<Job> jobs = new ArrayList<>();
    private final Chunker chunker;
    private final boolean keepsAll;
    private int chars;

    Previewer(Tenant tenant, Action action, boolean keepsAll) {
        this.keepsAll = keepsAll;
        this.tenant = tenant;
        this.action = action;
        chunker = new Chunker(
                action.batchSize(),
                chunk -> jobs.addAll(chunk.openJobs(action.batchSize(), action.orderBy(), Map.of(), true)));
    }

    @Override
    public void add(long line, String json, @Nullable String fault) {
        if (fault != null) {
            return;
        }
        if (keepsAll) {
            chars += json.length();
            if (chars > MAX_CHARS_OF_ALL) {
                throw Problem.tooLarge(
                        "line " + line + ": as JSON, the items are over 1 MB, which is the limit for a schedule.");
            }
            RequestMemory.holdAtLeast(16L * chars);
        }
        if (keepsAll || items.size() < ITEMS) {
            items.add(JsonNodeFactory.instance.rawValueNode(new RawValue(json)));
        }
        if (jobs.isEmpty() && action.handler() instanceof Previewable) {
            chunker.add(line, json);
        }
    }

    /** {@code more} is whether a source has further pages, and null for an upload. */
    Preview preview(ItemReader.Summary summary, @Nullable Boolean more) {
        return new Preview(
                summary.total(),
                items,
                requests(),
                summary.invalid() == 0 ? null : summary.invalid(),
                summary.errors(),
                more);
    }

    private List<JsonNode> requests() {
        chunker.flush();
        if (!(action.handler() instanceof Previewable handler)) {
            return List.of();
        }
        try {
            return jobs.stream()
                    .limit(REQUESTS)
                    .map(job -> handler.preview(new FirstAttempt(job)))
                    .map(action.secrets().redactor()::json)
                    .toList();
        } catch (UnusableItemException e) {
            throw Problem.invalid("items", "can't be sent in batches of " + action.batchSize() + ": " + e.getMessage());
        }
    }

    private final class FirstAttempt implements CallWithoutGroup {
        private final Job job;

        FirstAttempt(Job job) {
            this.job = job;
        }

        @Override
        public String id() {
            return job.callId(NO_GROUP, batched(), 1);
        }

        @Override
        public String action() {
            return action.name();
        }

        @Override
        public JsonNode settings() {
            return action.settings();
        }

        @Override
        public Map<String, String> secrets() {
            return action.secrets().named().keySet().stream().collect(Collectors.toMap(name -> name, name -> "SECRET"));
        }

        @Override
        public Tenant tenant() {
            return tenant;
        }

        @Override
        public String submittedBy() {
            return "preview";
        }

        @Override
        public Duration timeout() {
            return action.timeout();
        }

        @Override
        public boolean batched() {
            return action.batchSize() > 1;
        }

        @Override
        public List<Item> items() {
            return job.items(NO_GROUP);
        }
    }
}
