package dev.sluice.iot.ingest;

import dev.sluice.core.loop.Threads;
import dev.sluice.core.metrics.Flow;
import dev.sluice.core.metrics.Throughput;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.redis.Stage;
import dev.sluice.iot.value.ValueBatch;
import dev.sluice.iot.value.ValueSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.springframework.dao.DataAccessException;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.stereotype.Component;

/** Where pushed and polled values enter the pipeline. It needs no database. */
@Component
public class IngestStreams {

    private static final RedisScript<?> APPEND = Lua.script(Lua.STREAMS, "ingest/append");

    private final Lua lua;
    private final Stage stage;
    private final Throughput throughput;
    private final long shardLimit;
    private final Set<Shard> full = ConcurrentHashMap.newKeySet();
    private final Executor writers = new ThreadPoolExecutor(
            0,
            16,
            1,
            TimeUnit.MINUTES,
            new SynchronousQueue<>(),
            Threads.named("ingest"),
            new ThreadPoolExecutor.CallerRunsPolicy());

    IngestStreams(Lua lua, Stage stage, Throughput throughput, ValueSettings settings) {
        this.lua = lua;
        this.stage = stage;
        this.throughput = throughput;
        this.shardLimit = settings.maxIngestBacklog().toBytes() / Shard.ALL.size();
    }

    /**
     * Returns once Redis holds every value. It throws when Redis is away or the backlog is at its limit, and is then
     * safe to repeat, since a value that arrives twice counts once.
     */
    public void append(List<ValueBatch> batches) {
        Map<Shard, List<ValueBatch>> byShard =
                batches.stream().collect(Collectors.groupingBy(batch -> Shard.of(batch.device())));
        // Shards are in different slots, so room is checked before any is written: a refusal stores nothing.
        for (Shard shard : byShard.keySet()) {
            if (full.contains(shard) && write(shard, List.of())) {
                throw Problem.of(
                                503,
                                "ingest-backlog-full",
                                "The values waiting to be stored have reached their limit. Send these again later.")
                        .retryAfter(Duration.ofSeconds(5));
            }
        }
        writeAll(byShard);
        batches.stream()
                .collect(Collectors.groupingBy(
                        ValueBatch::tenant,
                        Collectors.summingLong(batch -> batch.readings().size())))
                .forEach((tenant, count) -> throughput.count(Flow.VALUES, tenant, count));
    }

    /**
     * Call it after committing a subscription or a rule. An empty entry then has the stages reload their settings before
     * they handle any value that is accepted later.
     */
    public void announceNewSettings() {
        try {
            Shard.ALL.forEach(shard -> write(shard, List.of(new EntryCodec.Packed())));
        } catch (DataAccessException e) {
            // With Redis away no value is accepted, and the caches catch up by themselves.
        }
    }

    /** Side by side, so that one sync of Redis's log serves them all. Even after a failure it waits for each. */
    private void writeAll(Map<Shard, List<ValueBatch>> byShard) {
        Executor executor = byShard.size() > 1 ? writers : Runnable::run;
        try {
            CompletableFuture.allOf(byShard.entrySet().stream()
                            .map(shard -> CompletableFuture.runAsync(
                                    () -> write(shard.getKey(), EntryCodec.pack(shard.getValue())), executor))
                            .toArray(CompletableFuture[]::new))
                    .join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /** Returns whether the shard is full now. */
    private boolean write(Shard shard, List<EntryCodec.Packed> entries) {
        var arguments = new ArrayList<Object>(List.of(shardLimit));
        for (EntryCodec.Packed entry : entries) {
            arguments.add(entry.count());
            arguments.add(entry.data());
        }
        boolean atLimit =
                lua.run(APPEND, shard.streamAndCounters(stage), arguments).number(0) >= shardLimit;
        if (atLimit) {
            full.add(shard);
        } else {
            full.remove(shard);
        }
        return atLimit;
    }
}
