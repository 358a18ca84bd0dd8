package dev.sluice.bulk.group;

import dev.sluice.bulk.item.OutcomeStore;
import dev.sluice.core.outbox.Outbox;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/** Ends a round, and puts its webhook in the outbox in the same transaction. */
@Component
public class GroupClosing {

    private final JdbcClient jdbc;
    private final TaskGroups groups;
    private final OutcomeStore outcomes;
    private final Outbox outbox;
    private final GroupSignals signals;
    private final OwnQueues ownQueues;

    GroupClosing(
            JdbcClient jdbc,
            TaskGroups groups,
            OutcomeStore outcomes,
            Outbox outbox,
            GroupSignals signals,
            OwnQueues ownQueues) {
        this.jdbc = jdbc;
        this.groups = groups;
        this.outcomes = outcomes;
        this.outbox = outbox;
        this.signals = signals;
        this.ownQueues = ownQueues;
    }

    /** Brings the results of a paused group up to date. No call may be in flight. */
    @Transactional
    public void settlePaused(long key) {
        TaskGroup group = groups.lock(key);
        if (group.status() == GroupStatus.PAUSED) {
            ownQueues.settle(group);
        }
    }

    /** Closes a group that is cancelled or has no item pending, and leaves any other alone. No call may be in flight. */
    @Transactional
    public void close(long key) {
        TaskGroup group = groups.lock(key);
        boolean cancelled = group.status() == GroupStatus.CANCELLED;
        if (group.ended() || (!cancelled && group.pending() > 0)) {
            return;
        }
        if (cancelled && !ownQueues.settle(group)) {
            return;
        }
        if (cancelled) {
            outcomes.cancelPending(key);
        }
        jdbc.sql(
                        "UPDATE task_groups SET status = ?, cancelled = total - succeeded - failed, finished_at = now() WHERE key = ?")
                .params(cancelled ? "cancelled" : "completed", key)
                .update();
        outbox.publish(group.tenantId(), "task_group.finished", groups.byKey(key));
        signals.changed(group.partition());
    }
}
