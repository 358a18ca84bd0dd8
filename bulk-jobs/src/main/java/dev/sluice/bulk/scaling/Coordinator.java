package dev.sluice.bulk.scaling;

import dev.sluice.bulk.BulkSettings;
import dev.sluice.bulk.SteadyClock;
import dev.sluice.bulk.group.GroupSignals;
import dev.sluice.bulk.partition.Partitionings;
import dev.sluice.bulk.queue.PartitionBoard;
import dev.sluice.bulk.queue.PartitionLoad;
import dev.sluice.bulk.queue.Resize;
import dev.sluice.core.lease.Lease;
import dev.sluice.core.lease.LeaseHolder;
import dev.sluice.core.lease.Leases;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.stereotype.Component;

/** While it holds the lease, reads each partition's load and sends its dispatcher the policy's decisions. */
@Component
@ConditionalOnRole(Role.COORDINATOR)
class Coordinator implements LeaseHolder {

    private static final Logger log = LoggerFactory.getLogger(Coordinator.class);
    private static final String KIND = "coordinator";
    private static final Duration EVERY = Duration.ofMillis(400);
    private static final Duration AT_REST = Duration.ofSeconds(3);

    /** How long after a signal the work that it announced may take to show in a report. */
    private static final long ALERT_MILLIS = 3000;

    /** How long a command is given to take effect before it is decided again. */
    private static final long COMMAND_MILLIS = 3000;

    private final Partitionings partitionings;
    private final PartitionBoard board;
    private final ScalingLog decisions;
    private final BulkSettings settings;
    private final Map<Lease, Loop> loops = new ConcurrentHashMap<>();
    private volatile long alertUntil;

    /** What the leader knows of one partition. */
    private static final class Pool {
        ScalingPolicy.Trend trend = ScalingPolicy.Trend.NONE;
        long reportedAt;
        int commandedFrom;
        long commandedAt;
    }

    Coordinator(
            Leases leases,
            Partitionings partitionings,
            PartitionBoard board,
            ScalingLog decisions,
            GroupSignals signals,
            BulkSettings settings) {
        this.partitionings = partitionings;
        this.board = board;
        this.decisions = decisions;
        this.settings = settings;
        signals.onChange(partition -> alert());
        leases.spread(KIND, this);
    }

    @Override
    public Set<String> keys() {
        return Set.of("leader");
    }

    @Override
    public void acquired(Lease lease) {
        Map<Integer, Pool> pools = new HashMap<>();
        loops.computeIfAbsent(lease, held -> new Loop(KIND, () -> coordinate(held, pools)))
                .start();
    }

    @Override
    public void released(Lease lease) {
        Optional.ofNullable(loops.remove(lease)).ifPresent(Loop::stop);
    }

    private void alert() {
        long now = SteadyClock.SYSTEM.millis();
        boolean mayRest = now >= alertUntil;
        alertUntil = now + ALERT_MILLIS;
        if (mayRest) {
            loops.values().forEach(Loop::wake);
        }
    }

    private Duration coordinate(Lease lease, Map<Integer, Pool> pools) {
        if (!lease.isCurrent()) {
            return EVERY;
        }
        boolean atRest = SteadyClock.SYSTEM.millis() >= alertUntil;
        ScalingPolicy policy = new ScalingPolicy(partitionings.current(), settings.shrinkAfter());
        for (int partition : partitionings.active()) {
            Pool pool = pools.computeIfAbsent(partition, id -> new Pool());
            try {
                Optional<PartitionLoad> load = board.load(partition);
                load.ifPresent(report -> resize(lease, policy, partition, pool, report));
                atRest &= load.isPresent() && load.get().restsAt(policy.bounds().minWorkers());
            } catch (DataAccessException e) {
                // Its dispatcher reports the outage, and other partitions may have a Redis that works.
                log.debug("Partition {} can't be sized now", partition, e);
                atRest = false;
            }
        }
        return atRest ? AT_REST : EVERY;
    }

    private void resize(Lease lease, ScalingPolicy policy, int partition, Pool pool, PartitionLoad load) {
        if (load.at() == pool.reportedAt) {
            return;
        }
        pool.reportedAt = load.at();
        pool.trend = policy.observe(pool.trend, load);
        if (load.workers() == pool.commandedFrom && load.at() - pool.commandedAt < COMMAND_MILLIS) {
            return;
        }
        policy.decide(pool.trend, load).ifPresent(decision -> {
            decisions.record(lease, partition, load.workers(), decision);
            board.send(partition, new Resize(lease.epoch(), decision.workers()));
            pool.commandedFrom = load.workers();
            pool.commandedAt = load.at();
        });
    }
}
