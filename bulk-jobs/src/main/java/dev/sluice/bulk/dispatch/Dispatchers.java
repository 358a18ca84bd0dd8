package dev.sluice.bulk.dispatch;

import dev.sluice.bulk.BulkSettings;
import dev.sluice.bulk.SteadyClock;
import dev.sluice.bulk.limit.Permits;
import dev.sluice.bulk.limit.Resources;
import dev.sluice.bulk.partition.Partitionings;
import dev.sluice.bulk.queue.JobQueue;
import dev.sluice.bulk.queue.PartitionRedis;
import dev.sluice.core.budget.MemoryBudget;
import dev.sluice.core.budget.MemoryUse;
import dev.sluice.core.lease.Lease;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.stereotype.Component;

/** Builds the dispatcher of each partition that this node takes. */
@Component
@ConditionalOnRole(Role.WORKER)
public class Dispatchers {

    private final ProcessorLoad processor = new ProcessorLoad();
    private final PartitionRedis redis;
    private final Permits permits;
    private final Resources resources;
    private final Partitionings partitionings;
    private final ActionRunner runner;
    private final BulkSettings settings;
    private final MemoryBudget memory;
    private final MeterRegistry meters;

    Dispatchers(
            PartitionRedis redis,
            Permits permits,
            Resources resources,
            Partitionings partitionings,
            ActionRunner runner,
            BulkSettings settings,
            MemoryBudget memory,
            MeterRegistry meters) {
        this.redis = redis;
        this.permits = permits;
        this.resources = resources;
        this.partitionings = partitionings;
        this.runner = runner;
        this.settings = settings;
        this.memory = memory;
        this.meters = meters;
    }

    /** {@code wakeDatabase} runs when there may be outcomes to commit, jobs to read or feeds that have closed. */
    public DispatcherThreads build(Lease lease, Runnable wakeDatabase) {
        return new DispatcherThreads(lease, wakeDatabase, runner, meters, host -> dispatcher(lease, host));
    }

    private Dispatcher dispatcher(Lease lease, Dispatcher.Host host) {
        int partition = Partitionings.partitionOf(lease);
        ActiveGroups groups = new ActiveGroups(
                scope -> permits.open(scope, partition, host::wakeDispatcher),
                resources::limitsOf,
                new ItemMemory(memory.of(MemoryUse.ITEMS)));
        JobQueue queue = new JobQueue(redis, partition, lease.epoch());
        return new Dispatcher(
                host,
                SteadyClock.SYSTEM,
                queue,
                groups,
                partitionings::current,
                processor::isHigh,
                settings.outageDeadline());
    }
}
