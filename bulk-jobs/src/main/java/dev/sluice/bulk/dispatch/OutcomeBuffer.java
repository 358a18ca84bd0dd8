package dev.sluice.bulk.dispatch;

import dev.sluice.core.lease.LeaseLostException;
import dev.sluice.core.loop.Loop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** Gathers a partition's outcomes and commits them in batches, on a thread of its own. It outlasts a database outage. */
final class OutcomeBuffer {

    record Answer(Call call, RetryPolicy.Verdict verdict) {}

    /** Claiming stops here, which bounds both memory and what a crash repeats. */
    private static final int FULL_AT_ITEMS = 5000;

    private static final Duration GATHER = Duration.ofMillis(50);
    private static final Duration IDLE = Duration.ofMinutes(1);

    private final Queue<Answer> arrived = new ConcurrentLinkedQueue<>();
    private final AtomicInteger items = new AtomicInteger();
    private final List<Answer> batch = new ArrayList<>();
    private final Consumer<List<Answer>> commit;
    private final Consumer<List<Answer>> committed;
    private final Loop loop;
    private volatile boolean hurried;
    private boolean gathering;

    OutcomeBuffer(String name, Consumer<List<Answer>> commit, Consumer<List<Answer>> committed) {
        this.commit = commit;
        this.committed = committed;
        this.loop = new Loop(name, this::pass);
    }

    void start() {
        loop.start();
    }

    void stop() {
        loop.stop();
    }

    void add(Answer answer) {
        arrived.add(answer);
        int count = answer.verdict().outcomes().size();
        int before = items.getAndAdd(count);
        if (before <= 0 || (before < FULL_AT_ITEMS / 2 && before + count >= FULL_AT_ITEMS / 2)) {
            loop.wake();
        }
    }

    /** Commits without waiting for more. */
    void hurry() {
        if (!hurried && !arrived.isEmpty()) {
            hurried = true;
            loop.wake();
        }
    }

    boolean isFull() {
        return items.get() >= FULL_AT_ITEMS;
    }

    private Duration pass() {
        if (batch.isEmpty() && arrived.isEmpty()) {
            hurried = false;
            return items.get() == 0 ? IDLE : GATHER;
        }
        if (!gathering && !hurried && items.get() < FULL_AT_ITEMS / 2) {
            gathering = true;
            return GATHER;
        }
        hurried = false;
        for (Answer answer = arrived.poll(); answer != null; answer = arrived.poll()) {
            batch.add(answer);
        }
        try {
            commit.accept(batch);
        } catch (LeaseLostException e) {
            // The next owner attempts these again, and this consumer is about to be stopped.
            return IDLE;
        }
        items.addAndGet(-batch.stream()
                .mapToInt(answer -> answer.verdict().outcomes().size())
                .sum());
        committed.accept(List.copyOf(batch));
        batch.clear();
        gathering = false;
        return Duration.ZERO;
    }
}
