package dev.sluice.bulk.dispatch;

import static java.util.Objects.requireNonNull;

import dev.sluice.bulk.item.Job;
import dev.sluice.bulk.limit.Resource;
import dev.sluice.bulk.limit.ResourcePermits;
import dev.sluice.bulk.limit.TargetSignals;
import dev.sluice.bulk.queue.JobQueue;
import dev.sluice.core.access.TenantId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Fills the step executor's budget with the jobs whose turn it is and that their resources admit. */
final class JobClaimer {

    private final JobQueue queue;
    private final StepExecutor executor;

    private final ActiveGroups groups;

    JobClaimer(JobQueue queue, StepExecutor executor, ActiveGroups groups) {
        this.queue = queue;
        this.executor = executor;

        this.groups = groups;
    }

    /** With {@code mayClaim} false it only tells the resources what is open. */
    void claim(boolean mayClaim, long now) {
        ClaimBudget budget = executor.budget(groups.resources());
        Map<GroupFeed, Integer> claimable = new HashMap<>();
        groups.memory.beginPlan();
        for (ResourceState resource : groups.resources()) {
            Resource limits = groups.limitsOf(resource);
            ClaimBudget.Share share = budget.of(resource.resourceKey);
            share.limitTo(mayClaim && !limits.paused() ? Integer.MAX_VALUE : 0);
            Map<TenantId, Integer> admitted = new HashMap<>();
            for (ScopeState scope : resource.scopes.values()) {
                Map<TenantId, Integer> startable = new HashMap<>();
                for (GroupFeed feed : scope.feeds) {
                    int jobs = groups.memory.fits(feed, resource) ? Math.min(feed.claimable(now), share.spare()) : 0;
                    if (jobs > 0) {
                        claimable.put(feed, jobs);
                        startable.merge(feed.tenant(), jobs, (some, more) -> Math.min(some + more, share.spare()));
                    }
                }
                ResourcePermits.Usage usage =
                        new ResourcePermits.Usage(startable, scope.open(), scope.calling.get(), share.idleWorkers);
                if (scope.permits.refresh(limits.ofTenant(scope.permits.scope().tenantId()), usage, now)) {
                    giveBack(resource, call -> call.scope.equals(scope));
                }
                calm(scope.permits.signals());
                // Only what the scope admits asks for the resource's permits, so a tenant that is paused wastes none.
                startable.forEach(
                        (tenant, jobs) -> admitted.merge(tenant, scope.permits.allows(tenant, jobs), Integer::sum));
            }
            if (resource.permits.refresh(
                    limits,
                    new ResourcePermits.Usage(admitted, resource.open(), resource.calling(), share.idleWorkers),
                    now)) {
                giveBack(resource, call -> true);
            }
        }
        if (budget.isWorthClaiming() || claimable.keySet().stream().anyMatch(GroupFeed::isTiny)) {
            take(plan(budget, claimable), now);
        }
    }

    /** Returns prefetched jobs to their queues, with no attempt spent. */
    void giveBack(ResourceState resource, Predicate<Call> which) {
        for (Call call : executor.recall(resource, which)) {
            call.feed.status.noteReturned();
            groups.release(call, call.job);
        }
    }

    private void calm(TargetSignals signals) {
        if (signals.isAlarmed()) {
            signals.calm();
            executor.startMore();
        }
    }

    /** One feed for each job, in the order in which they are to start. */
    private List<GroupFeed> plan(ClaimBudget budget, Map<GroupFeed, Integer> claimable) {
        Predicate<GroupFeed> eligible = feed -> claimable.getOrDefault(feed, 0) > 0
                && feed.demand() > 0
                && budget.of(feed.scores.resourceKey()).spare() > 0
                && groups.memory.fits(feed, groups.resourceOf(feed))
                && groups.resourceOf(feed).permits.admits(feed.tenant())
                && groups.scopeOf(feed).permits.admits(feed.tenant());
        List<GroupFeed> turns = new ArrayList<>();
        for (GroupFeed feed = groups.order.next(eligible); feed != null; feed = groups.order.next(eligible)) {
            ClaimBudget.Share share = budget.of(feed.scores.resourceKey());
            if (!budget.take(share, feed.headStart())) {
                break;
            }
            groups.order.charge(feed, share.cost);
            groups.resourceOf(feed).permits.spend(feed.tenant());
            groups.scopeOf(feed).permits.spend(feed.tenant());
            groups.memory.plan(feed);
            feed.notePlanned();
            claimable.merge(feed, -1, Integer::sum);
            turns.add(feed);
        }
        return turns;
    }

    private void take(List<GroupFeed> turns, long now) {
        if (turns.isEmpty()) {
            return;
        }
        Map<GroupFeed, Integer> counts = new LinkedHashMap<>();
        turns.forEach(feed -> counts.merge(feed, 1, Integer::sum));
        Set<GroupFeed> probing =
                counts.keySet().stream().filter(GroupFeed::isProbing).collect(Collectors.toCollection(HashSet::new));
        List<JobQueue.Claim> claims = new ArrayList<>();
        counts.forEach((feed, count) -> claims.add(
                new JobQueue.Claim(feed.scores, count, probing.contains(feed) && feed.outage.startProbe(now))));

        List<Job> jobs = queue.claim(claims);

        Map<GroupFeed, Iterator<Job>> byFeed = new HashMap<>();
        int from = 0;
        for (Map.Entry<GroupFeed, Integer> count : counts.entrySet()) {
            byFeed.put(
                    count.getKey(), jobs.subList(from, from + count.getValue()).iterator());
            from += count.getValue();
        }
        // A feed may have begun to probe since its jobs were planned, and only its first is a probe.
        executor.submit(turns.stream()
                .map(feed -> groups.hold(feed, requireNonNull(byFeed.get(feed)).next(), probing.remove(feed)))
                .toList());
    }
}
