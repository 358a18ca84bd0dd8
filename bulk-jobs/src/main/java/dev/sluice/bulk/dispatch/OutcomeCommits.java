package dev.sluice.bulk.dispatch;

import static java.util.Objects.requireNonNull;

import dev.sluice.bulk.item.Outcome;
import dev.sluice.bulk.item.OutcomeStore;
import dev.sluice.core.lease.Lease;
import dev.sluice.core.lease.Leases;
import dev.sluice.core.metrics.Flow;
import dev.sluice.core.metrics.Throughput;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Commits outcomes under a partition's lease, and counts them. */
@Component
@ConditionalOnRole(Role.WORKER)
class OutcomeCommits {

    private final OutcomeStore store;
    private final Leases leases;
    private final TransactionTemplate transaction;
    private final Throughput throughput;
    private final MeterRegistry meters;

    OutcomeCommits(
            OutcomeStore store,
            Leases leases,
            TransactionTemplate transaction,
            Throughput throughput,
            MeterRegistry meters) {
        this.store = store;
        this.leases = leases;
        this.transaction = transaction;
        this.throughput = throughput;
        this.meters = meters;
    }

    void commit(Lease lease, List<OutcomeBuffer.Answer> answers) {
        Map<Long, List<Outcome>> outcomes = new HashMap<>();
        Map<Long, Lane> lanes = new HashMap<>();
        for (OutcomeBuffer.Answer answer : answers) {
            Lane lane = answer.call().lane;
            lanes.put(lane.group.key(), lane);
            outcomes.computeIfAbsent(lane.group.key(), key -> new ArrayList<>())
                    .addAll(answer.verdict().outcomes());
        }
        boolean allFirst = answers.stream().allMatch(answer -> answer.call().seemsFirstAttempt());
        List<OutcomeStore.Ended> written;
        try {
            written = write(lease, outcomes, allFirst);
        } catch (DuplicateKeyException e) {
            // One was a probe before, or an earlier commit went through and its reply was lost.
            written = write(lease, outcomes, false);
        }
        for (OutcomeStore.Ended ended : written) {
            Lane lane = requireNonNull(lanes.get(ended.groupKey()));
            lane.count(ended);
            throughput.count(Flow.ITEMS, lane.tenant(), (long) ended.succeeded() + ended.failed());
            meters.counter("sluice.bulk.items", "action", lane.action.name(), "status", "succeeded")
                    .increment(ended.succeeded());
            meters.counter("sluice.bulk.items", "action", lane.action.name(), "status", "failed")
                    .increment(ended.failed());
        }
    }

    private List<OutcomeStore.Ended> write(Lease lease, Map<Long, List<Outcome>> outcomes, boolean allFirst) {
        return requireNonNull(transaction.execute(status -> {
            leases.fence(lease);
            return allFirst ? store.writeFirst(outcomes) : store.write(outcomes);
        }));
    }
}
