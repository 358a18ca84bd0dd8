package dev.sluice.bulk.dispatch;

import dev.sluice.bulk.item.Job;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.budget.Allowance;
import java.util.HashMap;
import java.util.Map;

/** One partition's draw on the node's memory for claimed jobs. Only the consumer's thread uses it. */
final class ItemMemory {
    /** A job is held as text, as a request's body, and in the buffers between. */
    private static final int BYTES_FOR_A_CHAR = 3;

    /** Larger jobs leave a quarter of the tenant's share to its smaller ones. */
    private static final int SMALL_JOB_CHARS = 16 * 1024;

    private final Allowance node;
    private final Map<TenantId, Long> held = new HashMap<>();
    private final Map<TenantId, Long> planned = new HashMap<>();

    ItemMemory(Allowance node) {
        this.node = node;
    }

    void beginPlan() {
        planned.clear();
    }

    /** A tenant always gets one job on each resource, so that its slow target can't stop its others. */
    boolean fits(Lane lane, Bay bay) {
        TenantId tenant = lane.tenant();
        long reserve = lane.jobChars() > SMALL_JOB_CHARS ? node.limitOf(tenant) / 4 : 0;
        long room = node.room(tenant) - planned.getOrDefault(tenant, 0L) - reserve;
        return room >= bytesOf(lane.jobChars()) || (!planned.containsKey(tenant) && !bay.holdsJobOf(tenant));
    }

    void plan(Lane lane) {
        planned.merge(lane.tenant(), bytesOf(lane.jobChars()), Long::sum);
    }

    void hold(Lane lane, Job job) {
        add(lane.tenant(), bytesOf(job.chars()));
    }

    void release(Lane lane, Job job) {
        add(lane.tenant(), -bytesOf(job.chars()));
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
