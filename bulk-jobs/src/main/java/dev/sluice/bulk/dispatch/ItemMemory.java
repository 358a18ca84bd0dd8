package dev.sluice.bulk.dispatch;

import dev.sluice.bulk.item.Job;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.budget.Allowance;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** One partition's draw on the node's memory for claimed jobs. Only the dispatcher's thread changes it. */
final class ItemMemory {
    /** A job is held as text, as a request's body, and in the buffers between. */
    private static final int BYTES_FOR_A_CHAR = 3;

    /** Larger jobs leave a quarter of the tenant's share to its smaller ones. */
    private static final int SMALL_JOB_CHARS = 16 * 1024;

    private final Allowance node;
    private final Map<TenantId, Long> held = new HashMap<>();
    private final Map<TenantId, Long> planned = new HashMap<>();

    private final Map<TenantId, Long> waiting = new ConcurrentHashMap<>();

    ItemMemory(Allowance node) {
        this.node = node;
    }

    void beginPlan() {
        planned.clear();
    }

    /** A tenant always gets one job on each resource, so that its slow target can't stop its others. */
    boolean fits(GroupFeed feed, ResourceState resource) {
        TenantId tenant = feed.tenant();
        long reserve = feed.jobChars() > SMALL_JOB_CHARS ? node.limitOf(tenant) / 4 : 0;
        long room = node.room(tenant) - planned.getOrDefault(tenant, 0L) - reserve;
        return room >= bytesOf(feed.jobChars()) || (!planned.containsKey(tenant) && !resource.holdsJobOf(tenant));
    }

    void plan(GroupFeed feed) {
        planned.merge(feed.tenant(), bytesOf(feed.jobChars()), Long::sum);
    }

    void hold(GroupFeed feed, Job job) {
        add(feed.tenant(), bytesOf(job.chars()));
    }

    void release(GroupFeed feed, Job job) {
        add(feed.tenant(), -bytesOf(job.chars()));
    }

    /** For jobs that wait for earlier ones of their records. */
    void addWaiting(TenantId tenant, long chars) {
        waiting.merge(tenant, chars, Long::sum);
        waiting.remove(tenant, 0L);
        add(tenant, chars);
    }

    /** For any thread. */
    boolean hasRoomToWait(TenantId tenant) {
        return waiting.getOrDefault(tenant, 0L) < node.limitOf(tenant) / 8;
    }

    void releaseAll() {
        Map.copyOf(held).forEach((tenant, bytes) -> add(tenant, -bytes));
    }

    private void add(TenantId tenant, long bytes) {
        held.merge(tenant, bytes, Long::sum);
        held.remove(tenant, 0L);
        node.add(tenant, bytes);
    }

    private static long bytesOf(int chars) {
        return (long) BYTES_FOR_A_CHAR * chars;
    }
}
