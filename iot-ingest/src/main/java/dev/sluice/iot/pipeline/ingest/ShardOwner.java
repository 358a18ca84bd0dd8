package dev.sluice.iot.pipeline.ingest;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.lease.Lease;
import dev.sluice.core.lease.LeaseHolder;
import dev.sluice.core.lease.Leases;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.loop.Threads;
import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.stereotype.Component;

/** Runs both readers on each shard that this node leases. One owner means that each point is seen in order. */
@Component
@ConditionalOnRole(Role.PIPELINE)
public class ShardOwner implements LeaseHolder {

    private final ValueRouter router;
    private final ValueWatcher alarms;
    private final List<ValueStore> stores;
    private final Lua lua;
    private final KeyPrefix stage;
    private final IngestDeadLetters deadLetters;
    private final Journal journal;
    private final ShardProgress progress;
    private final Appender appender;
    private final ApplicationEventPublisher events;
    private final Map<Lease, List<Loop>> running = new ConcurrentHashMap<>();

    ShardOwner(
            ValueRouter router,
            ValueWatcher alarms,
            List<ValueStore> stores,
            Lua lua,
            KeyPrefix stage,
            IngestDeadLetters deadLetters,
            Journal journal,
            ShardProgress progress,
            Appender appender,
            ApplicationEventPublisher events,
            Leases leases) {
        this.router = router;
        this.alarms = alarms;
        this.stores = stores;
        this.lua = lua;
        this.stage = stage;
        this.deadLetters = deadLetters;
        this.journal = journal;
        this.progress = progress;
        this.appender = appender;
        this.events = events;
        leases.spread("shard", this);
    }

    /** The indexes of the shards that this node holds for certain. */
    public int[] owned() {
        return running.keySet().stream()
                .filter(Lease::isCurrent)
                .mapToInt(lease -> Integer.parseInt(lease.key()))
                .toArray();
    }

    @Override
    public Set<String> keys() {
        return Shard.ALL.stream().map(shard -> String.valueOf(shard.index())).collect(Collectors.toSet());
    }

    @Override
    public void acquired(Lease lease) {
        var shard = new Shard(Integer.parseInt(lease.key()));
        var owned = new OwnedShard(shard, lease, lua, shard.keys(stage));
        var keeper = new JournalKeeper(
                owned, journal, progress, appender, () -> events.publishEvent(new ShardWentBack(shard)));
        var writer = new PassWriter(owned, stores);
        var recorder = new Loop("recorder-" + shard.index(), new RecordingReader(owned, deadLetters, alarms, writer));
        List<Loop> loops = List.of(
                new Loop("journal-" + shard.index(), keeper),
                new Loop("router-" + shard.index(), new RoutingReader(owned, deadLetters, router)),
                recorder,
                writer.loop(recorder::wake));
        running.put(lease, loops);
        loops.forEach(Loop::start);
    }

    @Override
    public void released(Lease lease) {
        List<Loop> loops = requireNonNullElse(running.remove(lease), List.of());
        // Each may be in a blocking read, so they are stopped side by side.
        CompletableFuture.allOf(loops.stream()
                        .map(loop -> CompletableFuture.runAsync(
                                loop::stop,
                                task -> Threads.named("stage-stop")
                                        .newThread(task)
                                        .start()))
                        .toArray(CompletableFuture[]::new))
                .join();
    }
}
