package dev.sluice.bulk.dispatch;

import dev.sluice.bulk.SteadyClock;
import dev.sluice.bulk.catalog.Action;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.item.Job;
import dev.sluice.bulk.item.Tally;
import dev.sluice.bulk.limit.LimitScope;
import dev.sluice.bulk.limit.ResourcePermits;
import dev.sluice.bulk.partition.Partitioning;
import dev.sluice.bulk.queue.JobQueue;
import dev.sluice.bulk.queue.PartitionLoad;
import dev.sluice.bulk.queue.QueueLostException;
import dev.sluice.bulk.queue.ScoreRange;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Works a partition's queues: it fills them, and claims from them for the step executor. One thread calls {@link #pass},
 * and the others leave it messages. Whenever it can't be sure what Redis holds, it empties the queues and has every group
 * fed again from PostgreSQL.
 */
public final class Dispatcher {

    /** The threads and the lease around a dispatcher. */
    interface Host {
        void wakeDispatcher();

        void wakeDatabase();

        /** Runs this call, and then each that {@link #nextAfter} gives. */
        void startWorker(Call first);

        boolean holdsLease();

        /** Redis failed or has lost the queues, for the first time or again. */
        void queueLost(RuntimeException cause, boolean first);
    }

    private static final long TEND_EVERY_MILLIS = 50;
    private static final long RECONNECT_MILLIS = 500;

    private final Host host;
    private final SteadyClock clock;
    private final JobQueue queue;
    private final ActiveGroups groups;
    private final Duration outageDeadline;
    private final OutcomeBuffer outcomes;
    private final StepExecutor executor;
    private final JobClaimer claimer;
    private final LoadReporter reporter;
    private final Queue<Runnable> messages = new ConcurrentLinkedQueue<>();
    private final AtomicInteger feedNumbers = new AtomicInteger();
    private final AtomicInteger unreadSupplies = new AtomicInteger();

    private volatile boolean queueKnown;
    private long reopenAt;
    private long nextTendAt;

    Dispatcher(
            Host host,
            SteadyClock clock,
            JobQueue queue,
            ActiveGroups groups,
            Supplier<Partitioning> partitioning,
            BooleanSupplier machineIsBusy,
            Duration outageDeadline) {
        this.host = host;
        this.clock = clock;
        this.queue = queue;
        this.groups = groups;
        this.outageDeadline = outageDeadline;
        outcomes = new OutcomeBuffer(clock, host::wakeDatabase);
        executor = new StepExecutor(clock, host::startWorker, host::holdsLease, host::wakeDispatcher);
        claimer = new JobClaimer(queue, executor, groups);
        reporter = new LoadReporter(queue, executor, partitioning, machineIsBusy);
    }

    /** Serves a group, which {@code partitions} share, until it has no open job here or is no longer wanted. */
    public GroupFeed open(TaskGroup group, Action action, LimitScope scope, int partitions) {
        int number = Math.floorMod(feedNumbers.getAndIncrement(), ScoreRange.FEEDS);
        BooleanSupplier hasRoom = () -> group.orderBy() == null || groups.memory.hasRoomToWait(group.tenantId());
        GroupFeed feed = new GroupFeed(
                group,
                action,
                scope,
                number,
                new Outage(group.total(), group.batchSize(), outageDeadline),
                new RecordOrder(group.orderBy(), chars -> groups.memory.addWaiting(group.tenantId(), chars)),
                new FeedStatus(group, partitions, hasRoom, host::wakeDispatcher));
        // The first supply follows, and wakes the dispatcher.
        messages.add(() -> groups.add(feed));
        return feed;
    }

    public void supply(Map<GroupFeed, GroupFeed.Supply> supplies) {
        unreadSupplies.incrementAndGet();
        tell(() -> {
            supplies.forEach(GroupFeed::accept);
            unreadSupplies.decrementAndGet();
        });
    }

    /** The group has gained items since the feed was told that there are no more. One that has closed meanwhile stays closed. */
    public void askAgain(GroupFeed feed) {
        tell(feed::askAgain);
    }

    public boolean hasQueues() {
        return queueKnown;
    }

    /** Supplies would otherwise pile up in memory while Redis hangs. */
    public boolean takesSupplies() {
        return queueKnown && unreadSupplies.get() == 0;
    }

    public OutcomeBuffer outcomes() {
        return outcomes;
    }

    /** A retry is queued only now, so that its attempt is on record first. */
    public void committed(List<OutcomeBuffer.Answer> answers) {
        outcomes.remove(answers);
        tell(() -> answers.forEach(answer -> groups.release(answer.call, answer.verdict.retry())));
    }

    /** For whichever thread ends the call. */
    void answered(Call call, RetryPolicy.Verdict verdict) {
        outcomes.add(new OutcomeBuffer.Answer(call, verdict));
        if (call.feed.group.pauseAtFailures() != null) {
            call.feed.status.noteFailed(Tally.of(verdict.outcomes()).failed());
        }
        if (call.feed.group.orderBy() != null) {
            // The next item of its record starts only after the commit.
            outcomes.hurry();
        }
        boolean noneOpen = call.feed.status.noteReturned();
        if (noneOpen && call.feed.status.isLastJobClaimed()) {
            outcomes.hurry();
        } else if (noneOpen) {
            host.wakeDispatcher();
        }
        if (call.resource.permits.isWatchful() || call.scope.permits.isWatchful()) {
            host.wakeDispatcher();
        }
    }

    /** For a worker that is free again. Null sends it to rest. */
    @Nullable
    Call nextAfter(Call call) {
        return executor.finish(call);
    }

    PartitionLoad load() {
        return reporter.latest();
    }

    /** Does what is due, and returns how long it may rest unless it is woken. */
    Duration pass() {
        for (Runnable message = messages.poll(); message != null; message = messages.poll()) {
            message.run();
        }
        long now = clock.millis();
        if (now >= nextTendAt) {
            nextTendAt = now + TEND_EVERY_MILLIS;
            executor.tend();
        }
        try {
            closeSpentFeeds();
            if (queueKnown || reopen(now)) {
                work(now);
            }
        } catch (RuntimeException e) {
            giveUpQueue(e, now);
        }
        return Duration.ofMillis(Math.max(1, nextPassAt() - clock.millis()));
    }

    /** After the last pass. It abandons whatever is still in flight. */
    void close() {
        executor.close();
        groups.dropAll();
        groups.memory.releaseAll();
    }

    private void tell(Runnable message) {
        messages.add(message);
        host.wakeDispatcher();
    }

    private boolean reopen(long now) {
        if (now < reopenAt) {
            return false;
        }
        if (!host.holdsLease()) {
            reopenAt = now + RECONNECT_MILLIS;
            return false;
        }
        queue.open();
        reporter.restoreOnce();
        groups.feeds().forEach(GroupFeed::rewind);
        queueKnown = true;
        host.wakeDatabase();
        return true;
    }

    private void work(long now) {
        boolean claiming = host.holdsLease() && !outcomes.isFull();
        Map<ScoreRange, List<Job>> ready = new LinkedHashMap<>();
        for (GroupFeed feed : groups.feeds()) {
            List<Job> due = feed.restock(queue, now);
            if (!due.isEmpty()) {
                ready.put(feed.scores, due);
            }
        }
        queue.addReady(ready);
        reporter.resizeWithinBounds();
        claimer.claim(claiming, now);
        for (GroupFeed feed : groups.feeds()) {
            if (feed.askIfLow(executor.workers(), now)) {
                host.wakeDatabase();
            }
        }
        reporter.reportIfDue(groups, claiming, now);
        groups.dropUnused(ResourcePermits::isSettled);
    }

    private void closeSpentFeeds() {
        for (GroupFeed feed : List.copyOf(groups.feeds())) {
            if (!feed.status.isWanted()) {
                claimer.giveBack(groups.resourceOf(feed), call -> call.feed.equals(feed));
            } else if (feed.refusals.isRefusing()) {
                claimer.giveBack(groups.resourceOf(feed), call -> call.feed.equals(feed) && !call.probe);
            }
            if (!feed.isSpent(queueKnown)) {
                continue;
            }
            if (feed.held() > 0) {
                outcomes.hurry();
                continue;
            }
            groups.close(feed);
            host.wakeDatabase();
            if (queueKnown && feed.leavesAnythingInRedis()) {
                queue.drop(feed.scores);
            }
        }
    }

    private void giveUpQueue(RuntimeException failure, long now) {
        host.queueLost(failure, queueKnown);
        boolean redisAnswers = queueKnown && failure instanceof QueueLostException;
        reopenAt = redisAnswers ? now : now + RECONNECT_MILLIS;
        queueKnown = false;
    }

    private long nextPassAt() {
        if (!queueKnown) {
            return reopenAt;
        }
        long next = reporter.nextAt(groups);
        for (ResourceState resource : groups.resources()) {
            next = Math.min(next, Math.min(nextTendAt, resource.nextExchangeAt()));
        }
        for (GroupFeed feed : groups.feeds()) {
            next = Math.min(next, feed.nextDueAt());
        }
        return next;
    }
}
