package dev.sluice.bulk.dispatch;

import dev.sluice.bulk.limit.Gate;
import dev.sluice.core.access.TenantId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** One resource within one partition: its lanes, its permits, and its part of the step executor. */
final class Bay {

    final String resourceKey;
    final Gate gate;

    /** Calls that the action has not answered. An asynchronous one stays here after it has freed its worker. */
    final AtomicInteger calling = new AtomicInteger();

    // This belongs to the consumer's thread.
    final List<Lane> lanes = new ArrayList<>();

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

    boolean holdsJobOf(TenantId tenant) {
        return lanes.stream().anyMatch(lane -> lane.held() > 0 && lane.tenant().equals(tenant));
    }
}
