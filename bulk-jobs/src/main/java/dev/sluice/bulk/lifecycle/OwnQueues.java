package dev.sluice.bulk.lifecycle;

import dev.sluice.bulk.action.ItemResult;
import dev.sluice.bulk.action.OwnQueue;
import dev.sluice.bulk.catalog.Action;
import dev.sluice.bulk.catalog.Actions;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.group.TaskGroupStatus;
import dev.sluice.bulk.group.TaskGroups;
import dev.sluice.bulk.item.ItemStatus;
import dev.sluice.bulk.item.Outcome;
import dev.sluice.bulk.item.OutcomeStore;
import dev.sluice.bulk.item.Tally;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Keeps an action's {@link OwnQueue} in step with its groups. Call it in the transaction that has locked the group. */
@Component
public class OwnQueues {

    private final JdbcClient jdbc;
    private final Actions actions;
    private final TaskGroups groups;
    private final OutcomeStore outcomes;

    OwnQueues(JdbcClient jdbc, Actions actions, TaskGroups groups, OutcomeStore outcomes) {
        this.jdbc = jdbc;
        this.actions = actions;
        this.groups = groups;
        this.outcomes = outcomes;
    }

    void hold(TaskGroup group) {
        queueOf(group).ifPresent(queue -> {
            queue.hold(group.id());
            noteSettling(group, true);
        });
    }

    boolean exists(TaskGroup group) {
        return queueOf(group).isPresent();
    }

    void release(TaskGroup group) {
        queueOf(group).ifPresent(queue -> queue.release(group.id()));
    }

    /** For an admin's pause of a resource, which leaves its groups running. */
    public void setResourcePaused(String resourceKey, boolean paused) {
        for (Action action : actions.fresh()) {
            if (action.resourceKey().equals(resourceKey)
                    && action.handler().ownQueue().isPresent()) {
                groups.lockRunning(action.name()).forEach(paused ? this::hold : this::release);
            }
        }
    }

    /** Stores what a stopped group's items came to without a call to say so. Empty while that is still open. */
    Optional<Tally> settle(TaskGroup group) {
        Tally ended = Tally.NONE;
        OwnQueue queue = queueOf(group).orElse(null);
        if (queue != null) {
            if (queue.isBusy(group.id())) {
                return Optional.empty();
            }
            SortedMap<Integer, ItemResult> page = queue.results(group.id(), 0);
            while (!page.isEmpty()) {
                ended = ended.plus(record(group, page));
                page = queue.results(group.id(), page.lastKey() + 1);
            }
        }
        noteSettling(group, false);
        return Optional.of(ended);
    }

    /** A paused group will attempt its failures again. */
    private Tally record(TaskGroup group, Map<Integer, ItemResult> results) {
        List<Outcome> ended = results.entrySet().stream()
                .map(result -> Outcome.ended(result.getKey(), result.getValue(), 1))
                .filter(outcome ->
                        outcome.status() == ItemStatus.SUCCEEDED || group.status() == TaskGroupStatus.CANCELLED)
                .toList();
        return Tally.of(outcomes.write(Map.of(group.key(), ended)).getOrDefault(group.key(), List.of()));
    }

    private void noteSettling(TaskGroup group, boolean settling) {
        jdbc.sql("UPDATE task_groups SET settling = :settling WHERE key = :key AND settling <> :settling")
                .param("settling", settling)
                .param("key", group.key())
                .update();
    }

    private Optional<OwnQueue> queueOf(TaskGroup group) {
        return actions.find(group.action()).flatMap(action -> action.handler().ownQueue());
    }
}
