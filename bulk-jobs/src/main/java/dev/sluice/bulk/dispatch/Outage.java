package dev.sluice.bulk.dispatch;

import dev.sluice.bulk.action.ItemResult;
import java.time.Duration;
import java.util.List;

/**
 * Notices that a group's target is down, so that the group probes instead of spending its items' attempts. Only first
 * attempts count as evidence: an item that fails again says more about itself than about the target.
 */
final class Outage {

    static final int FAILURES_IN_A_ROW = 10;
    static final long PROBE_EVERY_MILLIS = 1000;

    /** Fewer items left may simply be the bad ones, and their owner would rather have the failures. */
    static final int ITEMS_IF_REFUSED = 500;

    static final int ITEMS_IF_UNREACHABLE = 50;

    private final int groupItems;
    private final long deadlineMillis;
    private int streak;
    private boolean armed = true;
    private volatile boolean down;
    private long downSince;
    private long nextProbeAt;
    private int probes;

    Outage(int groupItems, Duration deadline) {
        this.groupItems = groupItems;
        this.deadlineMillis = deadline.toMillis();
    }

    static boolean isSign(List<ItemResult> results) {
        for (ItemResult result : results) {
            ItemResult.Kind kind = result.kind();
            if (kind != ItemResult.Kind.UNAVAILABLE
                    && kind != ItemResult.Kind.UNREACHABLE
                    && kind != ItemResult.Kind.OVERLOADED) {
                return false;
            }
        }
        return true;
    }

    synchronized void record(List<ItemResult> results, boolean firstAttempt, int itemsLeft, long now) {
        if (!isSign(results)) {
            // If only a retry got through, this may be a target that refuses every item at first.
            armed = firstAttempt || (armed && !down);
            down = false;
            streak = 0;
        } else if (down) {
            down = now - downSince < deadlineMillis && isLargeEnough(results.get(0), itemsLeft);
            armed = down;
        } else if (armed && firstAttempt && ++streak >= FAILURES_IN_A_ROW && isLargeEnough(results.get(0), itemsLeft)) {
            down = true;
            downSince = now;
            nextProbeAt = now + PROBE_EVERY_MILLIS;
        }
    }

    boolean isDown() {
        return down;
    }

    synchronized boolean isProbeDue(long now) {
        return now >= nextProbeAt;
    }

    /** Says whether to probe with the queue's last job. Both ends take turns, in case one holds only bad items. */
    synchronized boolean startProbe(long now) {
        nextProbeAt = now + PROBE_EVERY_MILLIS;
        return probes++ % 2 == 0;
    }

    private boolean isLargeEnough(ItemResult failure, int itemsLeft) {
        return failure.kind() == ItemResult.Kind.UNREACHABLE
                ? groupItems >= ITEMS_IF_UNREACHABLE
                : itemsLeft >= ITEMS_IF_REFUSED;
    }
}
