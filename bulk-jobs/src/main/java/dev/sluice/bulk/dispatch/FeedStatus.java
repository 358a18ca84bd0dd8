package dev.sluice.bulk.dispatch;

import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.group.Waiting;
import dev.sluice.bulk.group.WaitingReason;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** What a partition's threads tell each other about a {@link GroupFeed}. The public methods are for the database thread. */
public final class FeedStatus {

    private final int partitions;
    final Runnable wakeDispatcher;
    private final AtomicReference<GroupFeed.@Nullable Demand> demand = new AtomicReference<>();

    /** Jobs claimed and not yet answered. */
    private final AtomicInteger unanswered = new AtomicInteger();

    /** At 0 the feed stops at once, without waiting for the commit that pauses its group. */
    private final AtomicInteger failuresLeft;

    private final AtomicBoolean lastingRefusal = new AtomicBoolean();
    private final BooleanSupplier hasRoom;

    private volatile int itemsLeft;
    private volatile boolean wanted = true;
    private volatile boolean lastJobClaimed;
    private volatile @Nullable Waiting waiting;
    private volatile boolean closed;

    /** {@code partitions} is how many share the group. */
    FeedStatus(TaskGroup group, int partitions, BooleanSupplier hasRoom, Runnable wakeDispatcher) {
        this.itemsLeft = group.pending();
        this.failuresLeft = new AtomicInteger(Math.max(1, group.failuresLeft()));
        this.hasRoom = hasRoom;
        this.partitions = partitions;
        this.wakeDispatcher = wakeDispatcher;
    }

    /** Each demand is given out once, and must be answered. */
    public Optional<GroupFeed.Demand> takeDemand() {
        return Optional.ofNullable(demand.getAndSet(null));
    }

    /** False for a pause, a cancel or a handover, and true again for a resume that comes before the feed closes. */
    public void want(boolean now) {
        if (wanted != now) {
            wanted = now;
            wakeDispatcher.run();
        }
    }

    /** Closes the feed, so that the group starts again with a new count of failures, or with its new account. */
    public void endAllowance() {
        failuresLeft.set(0);
        wakeDispatcher.run();
    }

    public boolean isWanted() {
        return wanted && failuresLeft.get() > 0;
    }

    public boolean takesJobs() {
        return isWanted() && hasRoom.getAsBoolean();
    }

    /** True once for each time that the group's credentials have been refused for long enough to pause it. */
    public boolean takeLastingRefusal() {
        return lastingRefusal.getAndSet(false);
    }

    /** Of the whole group, on every partition. */
    public void setItemsLeft(int items) {
        itemsLeft = items;
    }

    public @Nullable WaitingReason waitingReason() {
        Waiting now = waiting;
        return now == null ? null : now.reason();
    }

    public @Nullable Waiting waiting() {
        return waiting;
    }

    /** True once nothing of the feed is queued, in flight or uncommitted, and nothing more will be. */
    public boolean isClosed() {
        return closed;
    }

    void ask(GroupFeed.Demand next) {
        demand.set(next);
    }

    void noteClaimed(boolean last) {
        lastJobClaimed = last;
        unanswered.incrementAndGet();
    }

    /** A job was answered or given back. Returns whether it was the only one open. */
    boolean noteReturned() {
        return unanswered.decrementAndGet() == 0;
    }

    void noteWaiting(@Nullable Waiting now) {
        waiting = now;
    }

    void noteLastingRefusal() {
        lastingRefusal.set(true);
    }

    void noteFailed(int items) {
        if (items > 0 && failuresLeft.addAndGet(-items) <= 0) {
            wakeDispatcher.run();
        }
    }

    void noteClosed() {
        closed = true;
    }

    int unanswered() {
        return unanswered.get();
    }

    boolean isLastJobClaimed() {
        return lastJobClaimed;
    }

    int itemsLeft() {
        return itemsLeft;
    }

    int shareOfItemsLeft() {
        return itemsLeft / partitions;
    }
}
