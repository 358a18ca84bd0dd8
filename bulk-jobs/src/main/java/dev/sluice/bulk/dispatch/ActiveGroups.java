package dev.sluice.bulk.dispatch;

import dev.sluice.bulk.item.Job;
import dev.sluice.bulk.limit.Resource;
import dev.sluice.bulk.limit.ResourcePermits;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The groups that a dispatcher serves, and the resources that they call. Only the dispatcher's thread uses it. */
final class ActiveGroups {

    final FairOrder<GroupFeed> order = new FairOrder<>();
    final ItemMemory memory;

    private final Set<GroupFeed> feeds = new LinkedHashSet<>();
    private final Map<String, ResourceState> resources = new HashMap<>();
    private final Function<String, ResourcePermits> openPermits;
    private final Function<String, Resource> limits;

    /** Both functions take a resource's key. */
    ActiveGroups(Function<String, ResourcePermits> openPermits, Function<String, Resource> limits, ItemMemory memory) {
        this.openPermits = openPermits;
        this.limits = limits;
        this.memory = memory;
    }

    Collection<GroupFeed> feeds() {
        return feeds;
    }

    Collection<ResourceState> resources() {
        return resources.values();
    }

    ResourceState resourceOf(GroupFeed feed) {
        return resources.computeIfAbsent(
                feed.scores.resourceKey(), key -> new ResourceState(key, openPermits.apply(key)));
    }

    Resource limitsOf(ResourceState resource) {
        return limits.apply(resource.resourceKey);
    }

    void add(GroupFeed feed) {
        feeds.add(feed);
        order.add(feed);
        resourceOf(feed).feeds.add(feed);
    }

    void close(GroupFeed feed) {
        feeds.remove(feed);
        order.remove(feed);
        resourceOf(feed).feeds.remove(feed);
        feed.status.noteClosed();
    }

    Call hold(GroupFeed feed, Job job, boolean probe) {
        memory.hold(feed, job);
        feed.claimed(job);
        return new Call(resourceOf(feed), feed, job, probe);
    }

    void release(Call call, @Nullable Job again) {
        memory.release(call.feed, call.job);
        call.feed.release(call.job, again);
    }

    void dropResources(Predicate<ResourceState> which) {
        for (ResourceState resource : resources.values().stream().filter(which).toList()) {
            resources.remove(resource.resourceKey);
            resource.permits.close();
        }
    }
}
