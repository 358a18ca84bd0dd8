package dev.sluice.bulk.dispatch;

import dev.sluice.bulk.action.ItemResult;
import dev.sluice.bulk.catalog.Action;
import dev.sluice.bulk.catalog.Retry;
import dev.sluice.bulk.group.Priority;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.group.TaskGroupStatus;
import dev.sluice.bulk.item.ItemStatus;
import dev.sluice.bulk.item.Job;
import dev.sluice.bulk.item.Outcome;
import dev.sluice.bulk.limit.LimitScope;
import dev.sluice.core.access.TenantId;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** A group as the database and its target know it. */
final class SimulatedGroup {
    static final int MAX_ATTEMPTS = 3;

    final int size;
    final long arrivedAt;
    final IntUnaryOperator millisOfItem;

    /** From an item's index and the number of its attempt. */
    BiFunction<Integer, Integer, ItemResult> reply = (index, attempt) -> ItemResult.succeeded();

    final Map<Integer, Outcome> committed = new HashMap<>();
    final int[] calls;
    long endedAt;
    boolean paused;

    /** Above 0, the group keeps an order, and an item belongs to the record of its index modulo this. */
    int records;

    // Of its present run on the partition.
    GroupFeed feed;
    boolean wasStopped;
    private int scan;
    private int nextIndex;

    private final long tenant;
    private final Priority priority;
    private final String resource;

    SimulatedGroup(
            long tenant, Priority priority, String resource, int size, IntUnaryOperator millisOfItem, long arrivedAt) {
        this.tenant = tenant;
        this.priority = priority;
        this.resource = resource;
        this.size = size;
        this.millisOfItem = millisOfItem;
        this.arrivedAt = arrivedAt;
        calls = new int[size];
    }

    int ended() {
        return (int) committed.keySet().stream().filter(index -> !isOpen(index)).count();
    }

    void open(Dispatcher dispatcher) {
        TaskGroup row = new TaskGroup(
                UUID.randomUUID(),
                "t",
                null,
                resource,
                0,
                priority,
                TaskGroupStatus.RUNNING,
                null,
                1,
                size,
                ended(),
                0,
                0,
                size - ended(),
                Instant.EPOCH,
                null,
                null,
                null,
                null,
                null,
                0,
                new TenantId(tenant),
                1,
                true,
                "test",
                null,
                0,
                0,
                records > 0 ? "record" : null,
                null,
                Instant.EPOCH,
                Instant.EPOCH,
                null,
                null,
                false,
                null,
                null,
                null,
                null,
                false,
                null,
                null,
                null,
                null);
        feed = dispatcher.open(
                row,
                new Action(
                        resource,
                        null,
                        false,
                        Set.of(),
                        resource,
                        Duration.ofMinutes(1),
                        MAX_ATTEMPTS,
                        1,
                        null,
                        null,
                        Retry.USUAL,
                        null,
                        Action.Secrets.NONE,
                        null),
                LimitScope.ofTenants(resource, tenant == 0 ? null : row.tenantId()),
                1);
        wasStopped = false;
        scan = 0;
        nextIndex = 0;
    }

    GroupFeed.Supply read(GroupFeed.Demand demand, int pageSize) {
        int first = demand.scan() == scan ? nextIndex : 0;
        scan = demand.scan();
        nextIndex = Math.min(size, first + pageSize);
        List<Job> jobs = IntStream.range(first, nextIndex)
                .filter(this::isOpen)
                .mapToObj(this::job)
                .toList();
        return new GroupFeed.Supply(demand, jobs, nextIndex == size);
    }

    boolean isOpen(int index) {
        return !committed.containsKey(index) || committed.get(index).status() == ItemStatus.PENDING;
    }

    /** As it stands on record. */
    Job job(int index) {
        Outcome last = committed.getOrDefault(index, new Outcome(index, ItemStatus.PENDING, 0, null, null, null, 0, 0));
        return new Job(
                index,
                index,
                last.attempts(),
                last.dueAt(),
                0,
                List.of(new Job.Entry(index, "{\"record\":" + index % Math.max(1, records) + "}")));
    }
}
