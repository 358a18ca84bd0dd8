package dev.sluice.bulk.dispatch;

import dev.sluice.bulk.action.ItemResult;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.group.Traceparent;
import dev.sluice.bulk.item.Job;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import io.micrometer.tracing.Span;
import io.micrometer.tracing.Tracer;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Adds a group's calls to the trace of its submission, where traces are exported. */
@Component
@ConditionalOnRole(Role.WORKER)
class CallSpans {
    /** No trace viewer shows a million calls. */
    private static final int MOST_JOBS = 1000;

    private final @Nullable Tracer tracer;

    CallSpans(Optional<Tracer> tracer) {
        this.tracer = tracer.orElse(null);
    }

    /** Starts a span that ends with {@code answer}, and returns the {@code traceparent} that the call passes on. */
    @Nullable
    String start(TaskGroup group, Job job, CompletableFuture<List<ItemResult>> answer) {
        String submission = group.traceparent();
        if (tracer == null || submission == null) {
            return submission;
        }
        int firstIndex = job.entries().get(0).index();
        if (firstIndex / group.batchSize() >= MOST_JOBS) {
            return submission;
        }
        Span span = tracer.spanBuilder()
                .setParent(Traceparent.parse(submission, tracer))
                .kind(Span.Kind.CLIENT)
                .name(group.action())
                .tag("sluice.tenant", group.tenant())
                .tag("sluice.task_group", group.id().toString())
                .tag("sluice.first_index", firstIndex)
                .tag("sluice.items", job.entries().size())
                .tag("sluice.attempt", job.attempts() + 1)
                .start();
        var unused = answer.whenComplete((results, failure) -> end(span, results));
        return Traceparent.format(span.context());
    }

    /** Only the code of an error is exported, since its text may quote an item. */
    private static void end(Span span, @Nullable List<ItemResult> results) {
        Optional<String> code = results == null
                ? Optional.of("no-result")
                : results.stream()
                        .map(ItemResult::errorCode)
                        .filter(Objects::nonNull)
                        .findFirst();
        code.ifPresent(found -> span.tag("sluice.error_code", found).error(new CallFailure(found)));
        span.end();
    }

    private static final class CallFailure extends Exception {
        private static final long serialVersionUID = 1;

        CallFailure(String code) {
            super(code, null, false, false);
        }
    }
}
