package dev.sluice.bulk.dispatch;

import static java.util.Objects.requireNonNull;

import dev.sluice.bulk.action.ActionCall;
import dev.sluice.bulk.action.Item;
import dev.sluice.bulk.catalog.Action;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.http.FurtherCalls;
import dev.sluice.bulk.item.Job;
import dev.sluice.core.access.Tenant;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A job as its action sees it. */
record JobCall(
        TaskGroup group,
        Action definition,
        Job job,
        @Nullable String parentSpan,
        Runnable onFurtherCall) implements ActionCall, FurtherCalls {
    @Override
    public void noteFurtherCall() {
        onFurtherCall.run();
    }

    @Override
    public Map<String, String> credentials() {
        return definition
                .connection()
                .map(connection -> connection.accountOf(group.tenantId()).fieldsWithAccessToken())
                .orElse(Map.of());
    }

    @Override
    public String id() {
        return job.callId(group.id(), batched(), group.round());
    }

    @Override
    public String action() {
        return definition.name();
    }

    @Override
    public JsonNode settings() {
        return definition.settings().deepCopy();
    }

    @Override
    public Map<String, String> secrets() {
        return definition.secrets().named();
    }

    @Override
    public Optional<String> traceparent() {
        return Optional.ofNullable(parentSpan);
    }

    @Override
    public Tenant tenant() {
        return group.owner();
    }

    @Override
    public UUID taskGroupId() {
        return group.id();
    }

    @Override
    public int round() {
        return group.round();
    }

    @Override
    public int attempt() {
        return job.attempts() + 1;
    }

    @Override
    public Instant startedAt() {
        return requireNonNull(group.startedAt());
    }

    @Override
    public Instant acceptedAt() {
        return group.acceptedAt();
    }

    @Override
    public Instant dueAt() {
        return group.dueAt();
    }

    @Override
    public String submittedBy() {
        return group.submittedBy();
    }

    @Override
    public Duration timeout() {
        return definition.timeout();
    }

    @Override
    public boolean batched() {
        return group.batchSize() > 1;
    }

    @Override
    public List<Item> items() {
        return job.items(group.id());
    }
}
