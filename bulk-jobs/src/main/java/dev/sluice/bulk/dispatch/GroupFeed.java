package dev.sluice.bulk.dispatch;

import dev.sluice.bulk.catalog.Action;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.group.Waiting;
import dev.sluice.bulk.group.WaitingReason;
import dev.sluice.bulk.http.OnDemand;
import dev.sluice.bulk.item.Job;
import dev.sluice.bulk.limit.LimitScope;
import dev.sluice.bulk.queue.JobQueue;
import dev.sluice.bulk.queue.ScoreRange;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.clock.InstallationTime;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One group's jobs on one partition, as the dispatcher counts them. Other threads use only its {@link FeedStatus}.
 */
public final class GroupFeed implements FairOrder.Contender {

    /**
     * Asks for more jobs.
     *
     * @param scan counts the rebuilds of the queues. With each, reading starts again at the first open job
     */
    public record Demand(int scan) {}

    /** {@code last} says that the partition will get no more of the group. */
    public record Supply(Demand demand, List<Job> jobs, boolean last) {}

    /** A group of so few jobs starts ahead of its turn, by enough worker time for them all if they are quick. */
    static final int TINY_JOBS = 10;

    static final double HEAD_START_MILLIS = 600;

    /** The queue holds about what was claimed in this time, so that the rest stays free for other partitions. */
    private static final long WINDOW_MILLIS = 250;

    private static final int WINDOW_JOBS = 4000;
    private static final int WINDOW_CHARS = 1 << 20;

    /** Retries wait outside the window, so that a few bad items don't stall the rest, but not without bound. */
    private static final int MAX_DELAYED_JOBS = 50_000;

    private static final int MAX_DELAYED_CHARS = 16 << 20;
    private static final int MAX_HELD_JOBS = 10_000;

    final TaskGroup group;
    final Action action;
    final ScoreRange scores;
    final Outage outage;
    final CredentialRefusals refusals;
    final RecordOrder order;
    final FeedStatus status;

    private final LimitScope scope;
    private final List<Job> toQueue = new ArrayList<>();

    /** The first index of each job that is claimed and not yet committed. */
    private final Set<Integer> held = new HashSet<>();

    private Set<Integer> heldAtRebuild = Set.of();
    private int scan;
    private boolean demanding = true;
    private boolean exhausted;
    private int ready;
    private int delayed;
    private boolean hasDelayedSet;
    private long nextDueAt = Long.MAX_VALUE;
    private int jobChars = 1;
    private int claimedNow;
    private int claimedBefore;
    private long windowEndsAt;

    GroupFeed(
            TaskGroup group,
            Action action,
            LimitScope scope,
            int number,
            Outage outage,
            RecordOrder order,
            FeedStatus status) {
        this.scope = scope;
        this.order = order;
        this.group = group;
        this.action = action;
        this.scores = new ScoreRange(scope.resourceKey(), number);
        this.outage = outage;
        this.refusals = new CredentialRefusals(group.succeeded() > 0);
        this.status = status;
        status.ask(new Demand(scan));
    }

    public LimitScope scope() {
        return scope;
    }

    public FeedStatus status() {
        return status;
    }

    @Override
    public TenantId tenant() {
        return group.tenantId();
    }

    @Override
    public int weight() {
        return group.priority().weight();
    }

    @Override
    public double headStart() {
        return isTiny() ? HEAD_START_MILLIS : 0;
    }

    boolean isTiny() {
        return !group.grows() && group.pending() <= TINY_JOBS * group.batchSize();
    }

    /** Starts over on empty queues. Jobs in flight stay out of the new scan: their own outcome decides about them. */
    void rewind() {
        scan++;
        heldAtRebuild = Set.copyOf(held);
        demanding = false;
        exhausted = false;
        toQueue.clear();
        order.keepOnly(held);
        ready = 0;
        delayed = 0;
        nextDueAt = Long.MAX_VALUE;
    }

    void askAgain() {
        exhausted = false;
    }

    void accept(Supply supply) {
        if (supply.demand().scan() != scan) {
            return;
        }
        demanding = false;
        exhausted = supply.last();
        supply.jobs().stream()
                .filter(job -> !heldAtRebuild.contains(job.first()))
                .forEach(this::queueInOrder);
        jobChars = (int) Math.max(
                1, supply.jobs().stream().mapToInt(Job::chars).average().orElse(jobChars));
    }

    /**
     * Sorts the jobs that were fed, retried or given back, and promotes the retries that are due.
     *
     * @return the jobs for the ready queue, which the caller adds together with other groups'
     */
    List<Job> restock(JobQueue queue, long now) {
        if (nextDueAt <= now) {
            JobQueue.Promotion promotion = queue.promote(scores, now);
            ready += promotion.moved();
            delayed -= promotion.moved();
            nextDueAt = promotion.nextDueAt();
        }
        if (toQueue.isEmpty()) {
            return List.of();
        }
        List<Job> due = toQueue.stream().filter(job -> job.dueAt() <= now).toList();
        List<Job> later = toQueue.stream().filter(job -> job.dueAt() > now).toList();
        toQueue.clear();
        queue.addDelayed(scores, later);
        hasDelayedSet |= !later.isEmpty();
        ready += due.size();
        delayed += later.size();
        later.forEach(job -> nextDueAt = Math.min(nextDueAt, job.dueAt()));
        return due;
    }

    /** Returns whether it asked for more jobs. */
    boolean askIfLow(int workers, long now) {
        if (now >= windowEndsAt) {
            windowEndsAt = now + WINDOW_MILLIS;
            claimedBefore = claimedNow;
            claimedNow = 0;
        }
        if (demanding || exhausted || !status.isWanted() || !hasSpace(workers)) {
            return false;
        }
        demanding = true;
        status.ask(new Demand(scan));
        return true;
    }

    /** How many jobs may be claimed now, were there workers and permits for all. */
    int claimable(long now) {
        if (!status.isWanted()) {
            return 0;
        }
        if (refusals.isRefusing()) {
            return refusals.isProbeDue(now) && status.unanswered() == 0 ? Math.min(ready, 1) : 0;
        }
        if (outage.isDown()) {
            return outage.isProbeDue(now) ? Math.min(ready, 1) : 0;
        }
        return Math.min(ready, Math.min(MAX_HELD_JOBS - held.size(), demand()));
    }

    /** Several feeds may share the demand, so a plan asks again for each job. */
    int demand() {
        return action.handler() instanceof OnDemand asking && !hasExpired()
                ? asking.wanted(status.wakeDispatcher)
                : Integer.MAX_VALUE;
    }

    void notePlanned() {
        if (action.handler() instanceof OnDemand asking) {
            asking.noteClaimed();
        }
    }

    /** Its jobs then fail with no call. */
    private boolean hasExpired() {
        return group.expiresAt() != null && InstallationTime.now().isAfter(group.expiresAt());
    }

    boolean isProbing() {
        return outage.isDown() || refusals.isRefusing();
    }

    void claimed(Job job) {
        ready--;
        claimedNow++;
        held.add(job.first());
        status.noteClaimed(isDry());
    }

    /** The job was committed or never started. {@code again} is what of it goes back to the queue. */
    void release(Job job, @Nullable Job again) {
        held.remove(job.first());
        toQueue.addAll(order.release(job, again));
        if (again != null) {
            toQueue.add(again);
        }
    }

    /** Whether no further call will be answered. The feed closes when the commits follow. */
    boolean isSpent(boolean queueKnown) {
        boolean claimsNoMore = !status.isWanted() || (queueKnown && isDry());
        return claimsNoMore && status.unanswered() == 0;
    }

    boolean leavesAnythingInRedis() {
        return ready > 0 || hasDelayedSet;
    }

    /** Works out why the group waits, and returns how many of its jobs lack only a worker. */
    long assess(@Nullable Waiting hold) {
        WaitingReason reason = waitingReason(hold == null ? null : hold.reason());
        status.noteWaiting(
                reason == null
                        ? null
                        : new Waiting(reason, hold != null && hold.reason() == reason ? hold.until() : 0));
        if (reason != null || ready == 0 || demand() == 0 || held.size() >= MAX_HELD_JOBS || !status.isWanted()) {
            return 0;
        }
        int pendingJobs = exhausted ? 0 : status.shareOfItemsLeft() / group.batchSize();
        return Math.max(ready, pendingJobs - delayed - held.size());
    }

    int ready() {
        return ready;
    }

    int delayed() {
        return delayed;
    }

    int held() {
        return held.size();
    }

    int jobChars() {
        return jobChars;
    }

    long nextDueAt() {
        return nextDueAt;
    }

    private @Nullable WaitingReason waitingReason(@Nullable WaitingReason resourceHeldBy) {
        if (refusals.isRefusing()) {
            return WaitingReason.CREDENTIALS_REFUSED;
        }
        // A target that refuses everything also lowers the concurrency that it is taken to accept.
        if (outage.isDown() && outage.isThrottled()) {
            return WaitingReason.RETRY_AFTER;
        }
        if (outage.isDown() || (outage.isFailing() && resourceHeldBy == WaitingReason.CONCURRENCY_LIMIT)) {
            return WaitingReason.TARGET_DOWN;
        }
        if (ready > 0) {
            return resourceHeldBy == null && action.handler() instanceof OnDemand asking && !asking.hasWorkers()
                    ? WaitingReason.NO_WORKER
                    : resourceHeldBy;
        }
        if (delayed == 0 || status.unanswered() > 0) {
            return null;
        }
        return resourceHeldBy == WaitingReason.RETRY_AFTER ? resourceHeldBy : WaitingReason.RETRYING;
    }

    private void queueInOrder(Job job) {
        if (order.add(job)) {
            toQueue.add(job);
        }
    }

    private boolean isDry() {
        return exhausted && ready + delayed + toQueue.size() + order.waiting() == 0;
    }

    private boolean hasSpace(int workers) {
        int window = Math.min(WINDOW_JOBS, Math.max(workers, Math.max(claimedNow, claimedBefore)));
        return ready < window
                && order.hasSpace()
                && (long) ready * jobChars < WINDOW_CHARS
                && delayed < MAX_DELAYED_JOBS
                && (long) delayed * jobChars < MAX_DELAYED_CHARS;
    }
}
