package dev.sluice.bulk.run;

import dev.sluice.bulk.BulkSettings;
import dev.sluice.bulk.dispatch.Dispatchers;
import dev.sluice.bulk.group.GroupSignals;
import dev.sluice.bulk.partition.Partitionings;
import dev.sluice.core.lease.Lease;
import dev.sluice.core.lease.LeaseHolder;
import dev.sluice.core.lease.Leases;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.springframework.stereotype.Component;

/** Takes this worker's share of the partitions, and runs each while its lease lasts. */
@Component
@ConditionalOnRole(Role.WORKER)
class OwnedPartitions implements LeaseHolder {

    private final Partitionings partitionings;
    private final Dispatchers dispatchers;
    private final OwnedPartition.Steps steps;
    private final Duration drainTimeout;
    private final Map<Integer, OwnedPartition> owned = new ConcurrentHashMap<>();

    OwnedPartitions(
            Leases leases,
            GroupSignals signals,
            Partitionings partitionings,
            Dispatchers dispatchers,
            OwnedPartition.Steps steps,
            BulkSettings settings) {
        this.partitionings = partitionings;
        this.dispatchers = dispatchers;
        this.steps = steps;
        this.drainTimeout = settings.drainTimeout();
        signals.onChange(this::groupsChanged);
        leases.spread(Partitionings.LEASE_KIND, this);
    }

    @Override
    public Set<String> keys() {
        return partitionings.active().stream().map(Object::toString).collect(Collectors.toSet());
    }

    @Override
    public void acquired(Lease lease) {
        OwnedPartition partition = new OwnedPartition(lease, dispatchers, steps);
        owned.put(Partitionings.partitionOf(lease), partition);
        partition.start();
    }

    @Override
    public void released(Lease lease) {
        OwnedPartition partition = owned.remove(Partitionings.partitionOf(lease));
        try {
            if (partition != null) {
                partition.stop(drainTimeout);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void groupsChanged(int partition) {
        if (partition == GroupSignals.EVERY_PARTITION) {
            owned.values().forEach(OwnedPartition::groupsChanged);
        } else {
            Optional.ofNullable(owned.get(partition)).ifPresent(OwnedPartition::groupsChanged);
        }
    }
}
