package dev.sluice.bulk.dispatch;

import dev.sluice.bulk.SteadyClock;
import dev.sluice.bulk.catalog.Action;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.queue.JobQueue;
import dev.sluice.bulk.queue.QueueLostException;
import dev.sluice.bulk.queue.Span;
import dev.sluice.core.budget.MemoryUse;
import dev.sluice.core.lease.Lease;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.problem.Outages;
import io.micrometer.core.instrument.Meter;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one thread that works a partition's queues. Other threads leave it messages, so its state needs no lock. Whenever
 * it can't be sure what Redis holds, it empties the queues and has every lane fed again from PostgreSQL.
 */
public final class PartitionConsumer {

    private static final Logger log = LoggerFactory.getLogger(PartitionConsumer.class);
    private static final long TEND_EVERY_MILLIS = 50;
    private static final long LOG_EVERY_MILLIS = 60_000;
    private static final Duration RECONNECT = Duration.ofMillis(500);

    private final int partition;
    private final Lease lease;
    private final Consumers parts;
    private final Loop loop;
    private final JobQueue queue;
    private final Roster roster;
    private final OutcomeBuffer outcomes;
    private final StepExecutor executor;
    private final Claimer claimer;
    private final LoadReporter reporter;
    private final List<Meter> gauges;
    private final Queue<Runnable> messages = new ConcurrentLinkedQueue<>();
    private final AtomicInteger laneNumbers = new AtomicInteger();
    private boolean queueKnown;
    private long reopenAt;
    private long quietUntil;
    private long nextTendAt;

    PartitionConsumer(int partition, Lease lease, Consumers parts) {
        this.partition = partition;
        this.lease = lease;
        this.parts = parts;
        String name = "partition-" + partition;
        loop = new Loop(name, this::pass);
        queue = new JobQueue(parts.redis(), partition, lease.epoch());
        roster = new Roster(
                parts.permits(),
                partition,
                loop::wake,
                new ItemMemory(parts.memory().of(MemoryUse.ITEMS)));
        outcomes = new OutcomeBuffer(
                name + "-outcomes", answers -> parts.commits().commit(lease, answers), this::committed);
        executor = new StepExecutor(
                name + "-worker", 1, call -> parts.runner().run(call, this::answered), lease::isCurrent, loop::wake);
        claimer = new Claimer(queue, executor, parts.resources(), roster);
        reporter = new LoadReporter(queue, executor, parts.partitionings()::current);
        gauges = parts.gauges(partition, reporter::latest);
    }

    void start() {
        outcomes.start();
        loop.start();
    }

    /** Abandons whatever is still in flight. To lose nothing, have every lane close first. */
    public void stop() {
        loop.stop();
        executor.close();
        outcomes.stop();
        roster.dropBays(bay -> true);
        roster.memory.releaseAll();
        roster.lanes().forEach(Lane::close);
        gauges.forEach(parts.meters()::remove);
    }

    public boolean isRunning() {
        return loop.isRunning();
    }

    /** Serves a group until it has no open job, or until {@code wanted} is false and its calls are committed. */
    public Lane open(TaskGroup group, Action action, int resumeFrom, BooleanSupplier wanted) {
        Span span = new Span(action.resourceKey(), Math.floorMod(laneNumbers.getAndIncrement(), Span.LANES));
        Outage outage =
                new Outage(group.total(), group.batchSize(), parts.settings().outageDeadline());
        Lane lane = new Lane(group, action, span, outage, resumeFrom, wanted);
        tell(() -> roster.add(lane));
        return lane;
    }

    public void feed(Lane lane, Lane.Supply supply) {
        tell(() -> lane.accept(supply));
    }

    /** Has the consumer look again at which lanes are wanted. */
    public void wake() {
        loop.wake();
    }

    private void tell(Runnable message) {
        messages.add(message);
        loop.wake();
    }

    private void answered(Call call, RetryPolicy.Verdict verdict) {
        outcomes.add(new OutcomeBuffer.Answer(call, verdict));
        // While many calls are open, the step executor and the next commit wake the consumer often enough.
        if (call.lane.unanswered.decrementAndGet() == 0 || call.bay.gate.isWatchful()) {
            loop.wake();
        }
    }

    private void committed(List<OutcomeBuffer.Answer> answers) {
        tell(() -> answers.forEach(
                answer -> roster.release(answer.call(), answer.verdict().retry())));
    }

    private Duration pass() {
        for (Runnable message = messages.poll(); message != null; message = messages.poll()) {
            message.run();
        }
        long now = SteadyClock.millis();
        if (now >= nextTendAt) {
            nextTendAt = now + TEND_EVERY_MILLIS;
            executor.tend();
        }
        try {
            closeSpentLanes();
            if (queueKnown || reopen(now)) {
                work(now);
            }
        } catch (RuntimeException e) {
            giveUpQueue(e, now);
        }
        return Duration.ofMillis(Math.max(1, nextPassAt() - SteadyClock.millis()));
    }

    private boolean reopen(long now) {
        if (now < reopenAt) {
            return false;
        }
        if (!lease.isCurrent()) {
            reopenAt = now + RECONNECT.toMillis();
            return false;
        }
        queue.open();
        reporter.restoreOnce();
        roster.lanes().forEach(Lane::rewind);
        queueKnown = true;
        return true;
    }

    private void work(long now) {
        boolean claiming = lease.isCurrent() && !outcomes.isFull();
        reporter.reportIfDue(roster, claiming, now);
        roster.lanes().forEach(lane -> lane.restock(queue, now));
        claimer.claim(claiming, now);
        roster.dropBays(bay -> bay.lanes.isEmpty() && bay.gate.isSettled());
    }

    private void closeSpentLanes() {
        for (Lane lane : List.copyOf(roster.lanes())) {
            if (!lane.isWanted()) {
                claimer.giveBack(roster.bayOf(lane), call -> call.lane.equals(lane));
            }
            if (!lane.isSpent(queueKnown)) {
                continue;
            }
            if (lane.held() > 0) {
                outcomes.hurry();
                continue;
            }
            roster.close(lane);
            if (queueKnown) {
                queue.drop(lane.span);
            }
        }
    }

    private void giveUpQueue(RuntimeException failure, long now) {
        if (queueKnown) {
            parts.meters().counter("sluice.bulk.queue.rebuilds").increment();
        }
        if (now >= quietUntil && !lease.isLost()) {
            quietUntil = now + LOG_EVERY_MILLIS;
            if (failure instanceof QueueLostException
                    || Outages.dependency(failure).isPresent()) {
                log.warn("Partition {} will rebuild its queues from the database: {}", partition, failure.getMessage());
            } else {
                log.error("Partition {} will rebuild its queues from the database", partition, failure);
            }
        }
        reopenAt = queueKnown && failure instanceof QueueLostException ? now : now + RECONNECT.toMillis();
        queueKnown = false;
    }

    private long nextPassAt() {
        if (!queueKnown) {
            return reopenAt;
        }
        long next = reporter.nextAt(roster);
        for (Bay bay : roster.bays()) {
            next = Math.min(next, Math.min(nextTendAt, bay.gate.nextExchangeAt()));
        }
        for (Lane lane : roster.lanes()) {
            next = Math.min(next, lane.nextDueAt());
        }
        return next;
    }
}
