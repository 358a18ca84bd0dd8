package dev.sluice.bulk.run;

import dev.sluice.bulk.SteadyClock;
import dev.sluice.bulk.dispatch.OutcomeBuffer;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.group.WaitingReason;
import dev.sluice.bulk.item.Outcome;
import dev.sluice.bulk.item.OutcomeStore;
import dev.sluice.bulk.item.Tally;
import dev.sluice.bulk.lifecycle.FencedTransactions;
import dev.sluice.bulk.lifecycle.GroupControl;
import dev.sluice.bulk.lifecycle.SliceEnds;
import dev.sluice.bulk.slice.Slice;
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

/** Commits a partition's outcomes in one transaction with their counts, and with the ends of the slices that they complete. */
@Component
@ConditionalOnRole(Role.WORKER)
class OutcomeCommits {

    private record Committed(Map<Long, Tally> ended, List<TaskGroup> groups) {}

    private final FencedTransactions fenced;
    private final OutcomeStore store;
    private final SliceEnds ends;
    private final GroupControl control;
    private final Throughput throughput;
    private final MeterRegistry meters;

    OutcomeCommits(
            FencedTransactions fenced,
            OutcomeStore store,
            SliceEnds ends,
            GroupControl control,
            Throughput throughput,
            MeterRegistry meters) {
        this.control = control;
        this.fenced = fenced;
        this.store = store;
        this.ends = ends;
        this.throughput = throughput;
        this.meters = meters;
    }

    void commitIfDue(RunningGroups running) {
        List<GroupRun> withNothingOpen =
                running.where(run -> run.slices.stream().anyMatch(slice -> slice.isCompleteWith(0)));
        if (withNothingOpen.isEmpty() && running.dispatcher.outcomes().dueAt() > SteadyClock.SYSTEM.millis()) {
            return;
        }
        List<OutcomeBuffer.Answer> answers = running.dispatcher.outcomes().uncommitted();
        Map<Long, List<Outcome>> outcomes = new HashMap<>();
        withNothingOpen.forEach(run -> outcomes.put(run.group.key(), new ArrayList<>()));
        answers.forEach(answer -> outcomes.computeIfAbsent(answer.group().key(), key -> new ArrayList<>())
                .addAll(answer.outcomes()));
        Map<HeldSlice, Tally> answered = bySlice(running, outcomes);

        Committed committed;
        try {
            committed = commit(
                    running, outcomes, answered, answers.stream().allMatch(OutcomeBuffer.Answer::seemsFirstAttempt));
        } catch (DuplicateKeyException e) {
            // One was a probe before, or an earlier commit went through and its reply was lost.
            committed = commit(running, outcomes, answered, false);
        }

        running.dispatcher.committed(answers);
        answered.forEach((slice, tally) -> slice.noteEnded(tally.total()));
        outcomes.keySet().forEach(key -> running.get(key).slices.removeIf(slice -> slice.isCompleteWith(0)));
        committed.ended().forEach((key, tally) -> measure(running.get(key), tally));
        committed.groups().forEach(group -> follow(running, group));
    }

    private Committed commit(
            RunningGroups running,
            Map<Long, List<Outcome>> outcomes,
            Map<HeldSlice, Tally> answered,
            boolean allFirst) {

        return fenced.get(running.lease, () -> {
            Map<Long, List<Outcome>> stored = allFirst ? store.writeFirst(outcomes) : store.write(outcomes);
            Map<Long, Tally> ended = new HashMap<>();
            stored.forEach((key, its) -> ended.put(key, Tally.of(its)));
            List<Slice.Progress> progress = new ArrayList<>();
            (allFirst ? answered : bySlice(running, stored))
                    .forEach((slice, tally) -> progress.add(new Slice.Progress(
                            slice.id,
                            slice.read(),
                            tally.succeeded(),
                            tally.failed(),
                            slice.isCompleteWith(
                                    answered.getOrDefault(slice, Tally.NONE).total()))));
            List<TaskGroup> counted = ends.count(running.partition, ended, progress);
            counted.forEach(group ->
                    limitFailures(running.get(group.key()), group, ended.getOrDefault(group.key(), Tally.NONE)));
            return new Committed(ended, counted);
        });
    }

    /** Calls that were made before a resume say nothing about the target after it. */
    private void limitFailures(GroupRun run, TaskGroup group, Tally ended) {
        if (run.group.allowance() != group.allowance()) {
            control.excuse(group.key(), ended.failed());
            run.feed.status().endAllowance();
        } else if (group.failuresLeft() <= 0) {
            control.pauseItself(group.key(), WaitingReason.TOO_MANY_FAILURES);
        }
    }

    private static Map<HeldSlice, Tally> bySlice(RunningGroups running, Map<Long, List<Outcome>> outcomes) {
        Map<HeldSlice, Tally> tallies = new HashMap<>();
        outcomes.forEach((key, its) -> {
            for (HeldSlice slice : running.get(key).slices) {
                tallies.put(
                        slice,
                        Tally.of(its.stream()
                                .filter(outcome -> slice.contains(outcome.index()))
                                .toList()));
            }
        });
        return tallies;
    }

    private static void follow(RunningGroups running, TaskGroup group) {
        GroupRun run = running.get(group.key());
        run.feed.status().setItemsLeft(group.pending());
        if (group.ended() && run.slices.isEmpty()) {
            running.remove(run);
        }
    }

    private void measure(GroupRun run, Tally ended) {
        throughput.count(Flow.ITEMS, run.group.tenantId(), ended.total());
        meters.counter("sluice.bulk.items", "action", run.action.name(), "status", "succeeded")
                .increment(ended.succeeded());
        meters.counter("sluice.bulk.items", "action", run.action.name(), "status", "failed")
                .increment(ended.failed());
    }
}
