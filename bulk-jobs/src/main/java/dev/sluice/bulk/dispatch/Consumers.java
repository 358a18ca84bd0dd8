package dev.sluice.bulk.dispatch;

import dev.sluice.bulk.BulkSettings;
import dev.sluice.bulk.limit.Permits;
import dev.sluice.bulk.limit.Resources;
import dev.sluice.bulk.partition.Partitionings;
import dev.sluice.bulk.queue.PartitionLoad;
import dev.sluice.bulk.queue.PartitionRedis;
import dev.sluice.core.budget.MemoryBudget;
import dev.sluice.core.lease.Lease;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.springframework.stereotype.Component;

/** Starts partitions' consumers, and holds what they share. */
@Component
@ConditionalOnRole(Role.WORKER)
public record Consumers(
        PartitionRedis redis,
        Permits permits,
        Resources resources,
        Partitionings partitionings,
        ActionRunner runner,
        OutcomeCommits commits,
        BulkSettings settings,
        MemoryBudget memory,
        MeterRegistry meters) {

    public PartitionConsumer start(int partition, Lease lease) {
        PartitionConsumer consumer = new PartitionConsumer(partition, lease, this);
        consumer.start();
        return consumer;
    }

    List<Meter> gauges(int partition, Supplier<PartitionLoad> load) {
        Map<String, Function<PartitionLoad, Number>> figures = Map.of(
                "workers", PartitionLoad::workers,
                "ready", PartitionLoad::ready,
                "delayed", PartitionLoad::delayed,
                "in.flight", PartitionLoad::inFlight,
                "queue.depth", PartitionLoad::perWorkerQueueDepth);
        return figures.entrySet().stream()
                .<Meter>map(figure -> Gauge.builder(
                                "sluice.bulk.partition." + figure.getKey(),
                                () -> figure.getValue().apply(load.get()))
                        .tag("partition", Integer.toString(partition))
                        .register(meters))
                .toList();
    }
}
