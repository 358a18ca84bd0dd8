package dev.sluice.iot.pipeline.ingest;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.loop.Threads;
import dev.sluice.core.metrics.Flow;
import dev.sluice.core.metrics.Throughput;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.core.redis.RedisMemory;
import dev.sluice.iot.value.ValueBatch;
import dev.sluice.iot.value.ValueSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.springframework.dao.DataAccessException;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.stereotype.Component;

/** Where pushed and polled values enter the pipeline. It needs Redis, and PostgreSQL or this node's disk. */
@Component
public class IngestStreams {

    private static final RedisScript<?> APPEND = Lua.script(Lua.STREAMS, "iot/pipeline/ingest/append");
    private static final RedisScript<?> ROUTED = Lua.script(Lua.STREAMS, "iot/pipeline/ingest/routed");

    /** Long enough for every node to have looked for new settings several times by itself. */
    private static final Duration ROUTER_PATIENCE = Duration.ofSeconds(1);

    /** What goes to one shard. */
    private record Part(Shard shard, List<Journal.Row> rows) {
        static Part of(Shard shard, List<EntryCodec.Packed> entries) {
            // Numbered within the write, so that the journal keeps their order.
            String random =
                    HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
            return new Part(
                    shard,
                    IntStream.range(0, entries.size())
                            .mapToObj(i -> new Journal.Row(
                                    random + HexFormat.of().toHexDigits((short) i),
                                    entries.get(i).count(),
                                    entries.get(i).data()))
                            .toList());
        }
    }

    /** What a shard took: the rows for the journal, and the last one's id. */
    private record Appended(Shard shard, List<Journal.Row> rows, String lastId) {}

    /** Who appends to a shard: a tenant's id, or nothing for Sluice itself and its pollers. */
    private record Sender(Shard shard, String tenant) {}

    private final Lua lua;
    private final KeyPrefix stage;
    private final Journal journal;
    private final Throughput throughput;
    private final RedisMemory redis;
    private final long backlogLimit;
    private final Set<Sender> full = ConcurrentHashMap.newKeySet();
    private final Executor writers = new ThreadPoolExecutor(
            0,
            16,
            1,
            TimeUnit.MINUTES,
            new SynchronousQueue<>(),
            Threads.named("ingest"),
            new ThreadPoolExecutor.CallerRunsPolicy());

    IngestStreams(
            Lua lua,
            KeyPrefix stage,
            Journal journal,
            Throughput throughput,
            ValueSettings settings,
            RedisMemory redis) {
        this.lua = lua;
        this.stage = stage;
        this.journal = journal;
        this.throughput = throughput;
        this.redis = redis;
        this.backlogLimit = settings.maxIngestBacklog().toBytes();
    }

    /**
     * Returns once Redis holds every value, and so does the journal or its spool. It throws when either copy can't be
     * made or the backlog is at its limit, and is then safe to repeat, since a value that arrives twice counts once.
     */
    public void append(List<ValueBatch> batches) {
        requireRoom("", batches);
        store("", batches);
    }

    /** The same for a push. Each slice waits until the one before is routed, unless the routers aren't running. */
    public void append(TenantId tenant, List<List<ValueBatch>> slices) {
        String sender = Long.toString(tenant.value());
        requireRoom(sender, slices.stream().flatMap(List::stream).toList());
        List<Appended> previous = List.of();
        boolean routing = true;
        for (List<ValueBatch> slice : slices) {
            routing = routing && awaitRouted(previous);
            previous = store(sender, slice);
        }
    }

    /** Shards are in different slots, so room is checked before any is written: a refusal stores nothing. */
    private void requireRoom(String tenant, List<ValueBatch> batches) {
        journal.requireRoom();
        if (batches.stream()
                .map(batch -> new Sender(Shard.of(batch.device()), tenant))
                .distinct()
                .anyMatch(this::isStillFull)) {
            throw Problem.of(
                            503,
                            "ingest-backlog-full",
                            "The values waiting to be stored have reached their limit. Send these again later.")
                    .retryAfter(Duration.ofSeconds(5));
        }
    }

    private List<Appended> store(String tenant, List<ValueBatch> batches) {
        var parts = new ArrayList<Part>();
        batches.stream()
                .collect(Collectors.groupingBy(batch -> Shard.of(batch.device())))
                .forEach((shard, own) -> parts.add(Part.of(shard, EntryCodec.pack(own))));
        List<Appended> appended = writeAll(tenant, parts);
        journal.record(appended.stream().flatMap(one -> one.rows().stream()).toList());
        batches.stream()
                .collect(Collectors.groupingBy(
                        ValueBatch::tenant,
                        Collectors.summingLong(batch -> batch.readings().size())))
                .forEach((owner, count) -> throughput.count(Flow.VALUES, owner, count));
        return appended;
    }

    /**
     * Call it after committing a subscription, a share or a rule. An empty entry then has the stages reload their settings
     * before they handle any value that is accepted later. It waits for the routers, which could not load them once
     * PostgreSQL had gone away.
     */
    public void announceNewSettings() {
        try {
            awaitRouted(writeAll(
                    "",
                    Shard.ALL.stream()
                            .map(shard -> Part.of(shard, List.of(new EntryCodec.Packed())))
                            .toList()));
        } catch (DataAccessException e) {
            // With Redis away no value is accepted, and the caches catch up by themselves.
        }
    }

    /** Gives the router a moment to finish with a pass that another stage has read. */
    public void awaitRouted(Shard shard, Pass pass) {
        awaitRouted(
                shard,
                pass.entries().get(pass.entries().size() - 1).id(),
                System.nanoTime() + ROUTER_PATIENCE.toNanos());
    }

    /** Appends again what Redis has lost, whatever the backlog. An entry that it holds after all is left out. */
    void restore(Shard shard, List<Journal.Row> rows) {
        run("", List.of(new Part(shard, rows)));
    }

    private boolean awaitRouted(List<Appended> appended) {
        long deadline = System.nanoTime() + ROUTER_PATIENCE.toNanos();
        return appended.stream().allMatch(one -> awaitRouted(one.shard(), one.lastId(), deadline));
    }

    private boolean awaitRouted(Shard shard, String id, long deadline) {
        while (lua.run(ROUTED, List.of(shard.stream(stage)), List.of(id)).number(0) == 0) {
            if (System.nanoTime() - deadline > 0) {
                return false;
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
        }
        return true;
    }

    private boolean isStillFull(Sender sender) {
        if (full.contains(sender)) {
            write(sender.tenant(), List.of(Part.of(sender.shard(), List.of())));
        }
        return full.contains(sender);
    }

    /** One call serves all shards, except in a Cluster, where a script can't reach beyond its slot. */
    private List<Appended> writeAll(String tenant, List<Part> parts) {
        if (parts.isEmpty()) {
            return List.of();
        }
        List<List<Part>> calls = lua.isCluster() ? parts.stream().map(List::of).toList() : List.of(parts);
        return SideBySide.map(writers, calls, call -> write(tenant, call)).stream()
                .flatMap(List::stream)
                .toList();
    }

    private List<Appended> write(String tenant, List<Part> parts) {
        Lua.Row replies = run(tenant, parts);
        return IntStream.range(0, parts.size())
                .mapToObj(i -> noteReply(tenant, parts.get(i), replies.row(i)))
                .toList();
    }

    private Appended noteReply(String tenant, Part part, Lua.Row reply) {
        var sender = new Sender(part.shard(), tenant);
        if (reply.number(0) == 1) {
            full.add(sender);
        } else {
            full.remove(sender);
        }
        return new Appended(
                part.shard(),
                part.rows().stream()
                        .map(row -> new Journal.Row(reply.text(1) + row.source(), row.count(), row.data()))
                        .toList(),
                reply.text(2));
    }

    private Lua.Row run(String tenant, List<Part> parts) {
        long shardLimit = Math.min(backlogLimit, redis.capacity() / 2) / Shard.ALL.size();
        var keys = new ArrayList<String>();
        var arguments = new ArrayList<Object>(List.of(shardLimit, tenant));
        for (Part part : parts) {
            keys.addAll(part.shard().keys(stage));
            keys.add(part.shard().key(stage, "shares"));
            Collections.addAll(arguments, part.shard().index(), part.rows().size());
            part.rows().forEach(row -> Collections.addAll(arguments, row.source(), row.count(), row.data()));
        }
        return lua.runAppend(APPEND, keys, arguments);
    }
}
