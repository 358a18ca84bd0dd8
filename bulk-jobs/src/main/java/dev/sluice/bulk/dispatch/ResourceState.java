package dev.sluice.bulk.dispatch;

import dev.sluice.bulk.limit.ResourcePermits;
import dev.sluice.core.access.TenantId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;

/** One resource within one partition: its feeds, its permits, and its part of the step executor. */
final class ResourceState {

    final String resourceKey;
    final ResourcePermits permits;

    /** Calls that the action has not answered. An asynchronous one stays here after it has freed its worker. */
    final AtomicInteger calling = new AtomicInteger();

    // This belongs to the dispatcher's thread.
    final List<GroupFeed> feeds = new ArrayList<>();

    // These are guarded by the step executor.
    final Queue<Call> prefetched = new PriorityQueue<>(Comparator.comparingLong(call -> call.sequence));
    int wakeAtPrefetched;
    int running;
    int stuck;
    double usualMillis = 100;

    ResourceState(String resourceKey, ResourcePermits permits) {
        this.resourceKey = resourceKey;
        this.permits = permits;
    }

    /** Jobs claimed and not yet answered. */
    int open() {
        int open = 0;
        for (GroupFeed feed : feeds) {
            open += feed.status.unanswered();
        }
        return open;
    }

    boolean holdsJobOf(TenantId tenant) {
        return feeds.stream().anyMatch(feed -> feed.held() > 0 && feed.tenant().equals(tenant));
    }
}
