package dev.sluice.bulk.dispatch;

import dev.sluice.bulk.limit.LimitScope;
import dev.sluice.bulk.limit.ResourcePermits;
import dev.sluice.core.access.TenantId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;

/** One resource within one partition: its feeds, its permits, and its part of the step executor. */
final class ResourceState {

    final String resourceKey;
    final ResourcePermits permits;

    // These belong to the dispatcher's thread.
    final Map<LimitScope, ScopeState> scopes = new LinkedHashMap<>();
    final List<GroupFeed> feeds = new ArrayList<>();

    // These are guarded by the step executor.
    final Queue<Call> prefetched = new PriorityQueue<>(Comparator.comparingLong(call -> call.sequence));
    int wakeAtPrefetched;
    int running;
    int stuck;
    double usualMillis = 100;
    volatile long lastQuickCallAt = Long.MIN_VALUE;

    ResourceState(String resourceKey, ResourcePermits permits) {
        this.resourceKey = resourceKey;
        this.permits = permits;
    }

    int open() {
        return scopes.values().stream().mapToInt(ScopeState::open).sum();
    }

    int calling() {
        return scopes.values().stream().mapToInt(scope -> scope.calling.get()).sum();
    }

    /** A tenant whose concurrency is limited must not cost the others their prefetch. */
    boolean allowsPrefetch() {
        return permits.allowsPrefetch() && scopes.values().stream().anyMatch(scope -> scope.permits.allowsPrefetch());
    }

    long nextExchangeAt() {
        return scopes.values().stream()
                .mapToLong(scope -> scope.permits.nextExchangeAt())
                .reduce(permits.nextExchangeAt(), Math::min);
    }

    boolean holdsJobOf(TenantId tenant) {
        return feeds.stream().anyMatch(feed -> feed.held() > 0 && feed.tenant().equals(tenant));
    }
}
