package dev.sluice.bulk.dispatch;

import dev.sluice.bulk.limit.ResourcePermits;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Within a resource and a partition, one tenant that is apart, or all the others. */
final class ScopeState {
    final ResourcePermits permits;

    /** Calls that the action has not answered. An asynchronous one stays here after it has freed its worker. */
    final AtomicInteger calling = new AtomicInteger();

    // This belongs to the dispatcher's thread.
    final List<GroupFeed> feeds = new ArrayList<>();

    ScopeState(ResourcePermits permits) {
        this.permits = permits;
    }

    /** Jobs claimed and not yet answered. */
    int open() {
        return feeds.stream().mapToInt(feed -> feed.status.unanswered()).sum();
    }
}
