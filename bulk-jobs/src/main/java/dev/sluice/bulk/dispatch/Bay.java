package dev.sluice.bulk.dispatch;

import dev.sluice.bulk.limit.Gate;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** One resource within one partition: its lanes, its permits, and its part of the step executor. */
final class Bay {

    /** Bounds the items in memory, however large they are and however many workers there are. */
    static final long MAX_HELD_CHARS = 8 << 20;

    final String resourceKey;
    final Gate gate;

    /** Calls that the action has not answered. An asynchronous one stays here after it has freed its worker. */
    final AtomicInteger calling = new AtomicInteger();

    // These belong to the consumer's thread.
    final List<Lane> lanes = new ArrayList<>();
    long heldChars;

    // These are guarded by the step executor.
    final Deque<Call> prefetched = new ArrayDeque<>();
    int wakeAtPrefetched;
    int running;
    int stuck;
    double usualMillis = 100;

    Bay(String resourceKey, Gate gate) {
        this.resourceKey = resourceKey;
        this.gate = gate;
    }

    /** Jobs claimed and not yet answered. */
    int open() {
        int open = 0;
        for (Lane lane : lanes) {
            open += lane.unanswered.get();
        }
        return open;
    }

    int jobsThatFitInMemory() {
        int largest = lanes.stream().mapToInt(Lane::jobChars).max().orElse(1);
        return heldChars == 0
                ? (int) Math.max(1, MAX_HELD_CHARS / largest)
                : (int) ((MAX_HELD_CHARS - heldChars) / largest);
    }
}
