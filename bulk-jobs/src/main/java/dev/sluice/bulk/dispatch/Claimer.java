package dev.sluice.bulk.dispatch;

import static java.util.Objects.requireNonNull;

import dev.sluice.bulk.item.Job;
import dev.sluice.bulk.limit.Gate;
import dev.sluice.bulk.limit.Resource;
import dev.sluice.bulk.limit.Resources;
import dev.sluice.bulk.queue.JobQueue;
import dev.sluice.core.access.TenantId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Fills the step executor's room with the jobs whose turn it is and that their resources admit. */
final class Claimer {

    private final JobQueue queue;
    private final StepExecutor executor;
    private final Resources resources;
    private final Roster roster;

    Claimer(JobQueue queue, StepExecutor executor, Resources resources, Roster roster) {
        this.queue = queue;
        this.executor = executor;
        this.resources = resources;
        this.roster = roster;
    }

    /** With {@code mayClaim} false it only tells the resources what is open. */
    void claim(boolean mayClaim, long now) {
        Room room = executor.room(roster.bays());
        Map<Lane, Integer> claimable = new HashMap<>();
        roster.memory.beginPlan();
        for (Bay bay : roster.bays()) {
            Resource limits = resources.limitsOf(bay.resourceKey);
            Room.Share share = room.of(bay.resourceKey);
            share.limitTo(mayClaim && !limits.paused() ? Integer.MAX_VALUE : 0);
            Map<TenantId, Integer> startable = new HashMap<>();
            for (Lane lane : bay.lanes) {
                int jobs = roster.memory.fits(lane, bay) ? Math.min(lane.claimable(now), share.spare()) : 0;
                if (jobs > 0) {
                    claimable.put(lane, jobs);
                    startable.merge(lane.tenant(), jobs, (some, more) -> Math.min(some + more, share.spare()));
                }
            }
            if (bay.gate.refresh(
                    limits, new Gate.Usage(startable, bay.open(), bay.calling.get(), share.idleWorkers), now)) {
                giveBack(bay, call -> true);
            }
            if (bay.gate.signals().isAlarmed()) {
                bay.gate.signals().calm();
                executor.startMore();
            }
        }
        if (!claimable.isEmpty() && room.isWorthClaiming()) {
            take(plan(room, claimable), now);
        }
    }

    /** Returns prefetched jobs to their queues, with no attempt spent. */
    void giveBack(Bay bay, Predicate<Call> which) {
        for (Call call : executor.recall(bay, which)) {
            call.lane.unanswered.decrementAndGet();
            roster.release(call, call.job);
        }
    }

    /** One lane for each job, in the order in which they are to start. */
    private List<Lane> plan(Room room, Map<Lane, Integer> claimable) {
        Predicate<Lane> eligible = lane -> claimable.getOrDefault(lane, 0) > 0
                && room.of(lane.span.resourceKey()).spare() > 0
                && roster.memory.fits(lane, roster.bayOf(lane))
                && roster.bayOf(lane).gate.admits(lane.tenant());
        List<Lane> turns = new ArrayList<>();
        for (Lane lane = roster.order.next(eligible); lane != null; lane = roster.order.next(eligible)) {
            Room.Share share = room.of(lane.span.resourceKey());
            if (!room.take(share)) {
                break;
            }
            roster.order.charge(lane, share.cost);
            roster.bayOf(lane).gate.spend(lane.tenant());
            roster.memory.plan(lane);
            claimable.merge(lane, -1, Integer::sum);
            turns.add(lane);
        }
        return turns;
    }

    private void take(List<Lane> turns, long now) {
        if (turns.isEmpty()) {
            return;
        }
        Map<Lane, Integer> counts = new LinkedHashMap<>();
        turns.forEach(lane -> counts.merge(lane, 1, Integer::sum));
        Set<Lane> probing =
                counts.keySet().stream().filter(lane -> lane.outage.isDown()).collect(Collectors.toSet());
        List<JobQueue.Claim> claims = new ArrayList<>();
        counts.forEach((lane, count) -> claims.add(
                new JobQueue.Claim(lane.span, count, probing.contains(lane) && lane.outage.startProbe(now))));

        List<Job> jobs = queue.claim(claims);

        Map<Lane, Iterator<Job>> byLane = new HashMap<>();
        int from = 0;
        for (Map.Entry<Lane, Integer> count : counts.entrySet()) {
            byLane.put(
                    count.getKey(), jobs.subList(from, from + count.getValue()).iterator());
            from += count.getValue();
        }
        executor.submit(turns.stream()
                .map(lane -> roster.hold(lane, requireNonNull(byLane.get(lane)).next(), probing.contains(lane)))
                .toList());
    }
}
