package dev.sluice.bulk.dispatch;

import static java.util.Objects.requireNonNull;

import dev.sluice.bulk.ExactJson;
import dev.sluice.bulk.action.ActionCall;
import dev.sluice.bulk.action.Item;
import dev.sluice.bulk.catalog.Action;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.item.Job;
import dev.sluice.core.access.Tenant;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import tools.jackson.databind.JsonNode;

/** A job as its action sees it. */
record Attempt(TaskGroup group, Action definition, Job job) implements ActionCall {

    private record GroupItem(UUID group, int index, String json) implements Item {

        @Override
        public String id() {
            return group + "_" + index;
        }

        @Override
        public JsonNode value() {
            return ExactJson.parse(json);
        }
    }

    @Override
    public String id() {
        String first = group.id() + "_" + job.first();
        // A later round sends other items under the same range, and a target must not take it for a repeat.
        return batched() ? first + "-" + job.last() + "_r" + group.round() : first;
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
        return job.entries().stream()
                .<Item>map(entry -> new GroupItem(group.id(), entry.index(), entry.json()))
                .toList();
    }
}
