package dev.sluice.bulk.run;

import dev.sluice.bulk.catalog.Action;
import dev.sluice.bulk.catalog.Actions;
import dev.sluice.bulk.dispatch.Consumers;
import dev.sluice.bulk.group.GroupSignals;
import dev.sluice.bulk.partition.Partitionings;
import dev.sluice.core.lease.Lease;
import dev.sluice.core.lease.LeaseHolder;
import dev.sluice.core.lease.Leases;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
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

    private final Consumers consumers;
    private final GroupJobs jobs;
    private final Backlog backlog;
    private final Actions actions;
    private final Map<String, Launcher> launchers = new ConcurrentHashMap<>();

    OwnedPartitions(
            Leases leases,
            GroupSignals signals,
            Consumers consumers,
            GroupJobs jobs,
            Backlog backlog,
            Actions actions) {
        this.consumers = consumers;
        this.jobs = jobs;
        this.backlog = backlog;
        this.actions = actions;
        signals.onChange(partition ->
                Optional.ofNullable(launchers.get(Integer.toString(partition))).ifPresent(Launcher::wake));
        leases.spread(Partitionings.LEASE_KIND, this);
    }

    @Override
    public Set<String> keys() {
        return consumers.partitionings().active().stream().map(Object::toString).collect(Collectors.toSet());
    }

    @Override
    public void acquired(Lease lease) {
        Launcher launcher = new Launcher(
                lease, consumers.start(Integer.parseInt(lease.key()), lease), jobs, backlog, this::freshActions);
        launchers.put(lease.key(), launcher);
        launcher.start();
    }

    @Override
    public void released(Lease lease) {
        Launcher launcher = launchers.remove(lease.key());
        try {
            if (launcher != null) {
                launcher.stop(consumers.settings().drainTimeout());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** A limit that was set just before a group was submitted must hold from the group's first call. */
    private Map<String, Action> freshActions() {
        consumers.resources().fresh();
        return actions.fresh().stream().collect(Collectors.toMap(Action::name, action -> action));
    }
}
