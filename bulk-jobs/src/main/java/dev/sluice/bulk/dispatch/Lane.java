package dev.sluice.bulk.dispatch;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.bulk.catalog.Action;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.group.WaitingReason;
import dev.sluice.bulk.item.Job;
import dev.sluice.bulk.item.OutcomeStore;
import dev.sluice.bulk.queue.JobQueue;
import dev.sluice.bulk.queue.Span;
import dev.sluice.core.access.TenantId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A running group as its partition's consumer sees it. The public methods are for the group's own thread, which feeds
 * it; the rest belongs to the consumer's thread unless it says otherwise.
 */
public final class Lane implements FairOrder.Contender {

    /**
     * Asks for the open jobs from an index on.
     *
     * @param scan counts the rebuilds, so that an answer to an older question is dropped
     */
    public record Demand(int scan, int fromIndex) {}

    /** {@code nextIndex} is the group's total when nothing follows. */
    public record Supply(Demand demand, List<Job> jobs, int nextIndex) {}

    private static final int WINDOW_JOBS = 1000;
    private static final int WINDOW_CHARS = 1 << 20;

    /** Retries wait outside the window, so that a few bad items don't stall the rest, but not without bound. */
    private static final int MAX_DELAYED_JOBS = 50_000;

    private static final int MAX_DELAYED_CHARS = 16 << 20;
    private static final int MAX_HELD_JOBS = 10_000;

    final TaskGroup group;
    final Action action;
    final Span span;
    final Outage outage;

    /** Jobs claimed and not yet answered. Workers count it down. */
    final AtomicInteger unanswered = new AtomicInteger();

    private final BooleanSupplier wanted;
    private final BlockingQueue<Optional<Demand>> demands = new LinkedBlockingQueue<>();
    private final List<Job> toQueue = new ArrayList<>();

    /** The first index of each job that is claimed and not yet committed. */
    private final Set<Integer> held = new HashSet<>();

    private Set<Integer> heldAtRebuild = Set.of();
    private int scan;
    private int cursor;
    private boolean demanding;
    private int ready;
    private int delayed;
    private long nextDueAt = Long.MAX_VALUE;
    private int jobChars = 1;

    private final AtomicInteger succeeded = new AtomicInteger();
    private final AtomicInteger failed = new AtomicInteger();
    private volatile int resumeFrom;
    private volatile @Nullable WaitingReason waitingReason;
    private volatile boolean closed;
    private volatile boolean ranDry;

    Lane(TaskGroup group, Action action, Span span, Outage outage, int resumeFrom, BooleanSupplier wanted) {
        this.group = group;
        this.action = action;
        this.span = span;
        this.outage = outage;
        this.resumeFrom = resumeFrom;
        this.cursor = resumeFrom;
        this.wanted = wanted;
    }

    /** Empty after the timeout, or as soon as the lane closes. */
    public Optional<Demand> awaitDemand(Duration timeout) throws InterruptedException {
        return requireNonNullElse(demands.poll(timeout.toMillis(), TimeUnit.MILLISECONDS), Optional.empty());
    }

    /** Says that every item below {@code index} has its outcome, so that a rebuild can start there. */
    public void finishedBelow(int index) {
        resumeFrom = index;
    }

    public int resumeFrom() {
        return resumeFrom;
    }

    /** True once nothing of the group is queued or in flight, and nothing more will be. */
    public boolean isClosed() {
        return closed;
    }

    /** Whether it closed because no job was left. */
    public boolean ranDry() {
        return ranDry;
    }

    public @Nullable WaitingReason waitingReason() {
        return waitingReason;
    }

    public int succeeded() {
        return succeeded.get();
    }

    public int failed() {
        return failed.get();
    }

    @Override
    public TenantId tenant() {
        return group.tenantId();
    }

    @Override
    public int weight() {
        return group.priority().weight();
    }

    boolean isWanted() {
        return wanted.getAsBoolean();
    }

    /** Starts over on empty queues. Jobs in flight stay out of the new scan: their own outcome decides about them. */
    void rewind() {
        scan++;
        cursor = resumeFrom;
        heldAtRebuild = Set.copyOf(held);
        demanding = false;
        toQueue.clear();
        ready = 0;
        delayed = 0;
        nextDueAt = Long.MAX_VALUE;
    }

    void accept(Supply supply) {
        if (supply.demand().scan() != scan) {
            return;
        }
        demanding = false;
        cursor = supply.nextIndex();
        supply.jobs().stream()
                .filter(job -> !heldAtRebuild.contains(job.first()))
                .forEach(toQueue::add);
        jobChars = (int) Math.max(
                1, supply.jobs().stream().mapToInt(Job::chars).average().orElse(jobChars));
    }

    /** Queues the jobs that were fed, retried or given back, promotes the due ones, and asks for more if it is time. */
    void restock(JobQueue queue, long now) {
        if (!toQueue.isEmpty()) {
            List<Job> due = toQueue.stream().filter(job -> job.dueAt() <= now).toList();
            List<Job> later = toQueue.stream().filter(job -> job.dueAt() > now).toList();
            toQueue.clear();
            queue.addReady(span, due);
            queue.addDelayed(span, later);
            ready += due.size();
            delayed += later.size();
            later.forEach(job -> nextDueAt = Math.min(nextDueAt, job.dueAt()));
        }
        if (nextDueAt <= now) {
            JobQueue.Promotion promotion = queue.promote(span, now);
            ready += promotion.moved();
            delayed -= promotion.moved();
            nextDueAt = promotion.nextDueAt();
        }
        if (!demanding && cursor < group.total() && hasSpace() && isWanted()) {
            demanding = true;
            demands.add(Optional.of(new Demand(scan, cursor)));
        }
    }

    /** How many jobs may be claimed now, were there room and permits for all. */
    int claimable(long now) {
        int most = !isWanted() ? 0 : !outage.isDown() ? MAX_HELD_JOBS - held.size() : outage.isProbeDue(now) ? 1 : 0;
        return Math.min(ready, most);
    }

    void claimed(Job job) {
        ready--;
        held.add(job.first());
        unanswered.incrementAndGet();
    }

    /** The job was committed or never started. {@code again} is what of it goes back to the queue. */
    void release(Job job, @Nullable Job again) {
        held.remove(job.first());
        if (again != null) {
            toQueue.add(again);
        }
    }

    /** For the committing thread. */
    void count(OutcomeStore.Ended ended) {
        succeeded.addAndGet(ended.succeeded());
        failed.addAndGet(ended.failed());
    }

    /** Whether no further call will be answered. The lane closes when the commits follow. */
    boolean isSpent(boolean queueKnown) {
        return ((queueKnown && isDry()) || !isWanted()) && unanswered.get() == 0;
    }

    void close() {
        ranDry = isDry();
        closed = true;
        demands.add(Optional.empty());
    }

    /** Works out why the group waits, and returns how many of its jobs lack only a worker. */
    long assess(@Nullable WaitingReason resourceHeldBy) {
        boolean onlyRetries = delayed > 0 && ready == 0 && unanswered.get() == 0;
        // A target that refuses everything also lowers the concurrency that it is taken to accept.
        if (outage.isDown() || (outage.isFailing() && resourceHeldBy == WaitingReason.CONCURRENCY_LIMIT)) {
            waitingReason = WaitingReason.TARGET_DOWN;
        } else if (resourceHeldBy != null
                && (ready > 0 || (onlyRetries && resourceHeldBy == WaitingReason.RETRY_AFTER))) {
            waitingReason = resourceHeldBy;
        } else {
            waitingReason = onlyRetries ? WaitingReason.RETRYING : null;
        }
        if (waitingReason != null || ready == 0 || held.size() >= MAX_HELD_JOBS || !isWanted()) {
            return 0;
        }
        int pendingJobs = itemsLeft() / group.batchSize();
        return Math.max(ready, pendingJobs - delayed - held.size());
    }

    /** For any thread. */
    int itemsLeft() {
        return group.pending() - succeeded() - failed();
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

    private boolean isDry() {
        return cursor >= group.total() && ready + delayed + toQueue.size() == 0;
    }

    private boolean hasSpace() {
        return ready < WINDOW_JOBS
                && (long) ready * jobChars < WINDOW_CHARS
                && delayed < MAX_DELAYED_JOBS
                && (long) delayed * jobChars < MAX_DELAYED_CHARS;
    }
}
