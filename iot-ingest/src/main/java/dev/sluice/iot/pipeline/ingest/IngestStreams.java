package dev.sluice.iot.pipeline.ingest;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.metrics.Flow;
import dev.sluice.core.metrics.Throughput;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.iot.value.ValueBatch;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.stereotype.Component;

/** Where pushed and polled values enter the pipeline. It needs Redis, and PostgreSQL or this node's disk. */
@Component
public class IngestStreams {

    private static final RedisScript<?> ROUTED = Lua.script(Lua.STREAMS, "iot/pipeline/ingest/routed");

    /** Long enough for every node to have looked for new settings several times by itself. */
    private static final Duration ROUTER_PATIENCE = Duration.ofSeconds(1);

    private final Lua lua;
    private final KeyPrefix stage;
    private final Appender appender;
    private final List<IngestLimit> limits;
    private final Throughput throughput;

    IngestStreams(Lua lua, KeyPrefix stage, Appender appender, List<IngestLimit> limits, Throughput throughput) {
        this.lua = lua;
        this.stage = stage;
        this.appender = appender;
        this.limits = limits;
        this.throughput = throughput;
    }

    /**
     * Returns once Redis holds every value, and so does the journal or its spool. It throws when either copy can't be
     * made or the backlog is at its limit, and is then safe to repeat, since a value that arrives twice counts once.
     */
    public void append(List<ValueBatch> batches) {
        append(null, List.of(batches));
    }

    /** The same for a tenant's push. Each slice waits until the one before is routed, unless the routers aren't running. */
    public void append(@Nullable TenantId tenant, List<List<ValueBatch>> slices) {
        slices.forEach(slice -> requireRoom(tenant, slice));
        List<Appender.Appended> previous = List.of();
        boolean routing = true;
        for (List<ValueBatch> slice : slices) {
            routing = routing && awaitRouted(previous);
            previous = store(tenant, slice);
        }
    }

    /**
     * Call it after committing a subscription, a share or a rule. An empty entry then has the readers reload their settings
     * before they handle any value that is accepted later. It waits for the routers, which could not load them once
     * PostgreSQL had gone away.
     */
    public void announceNewSettings() {
        try {
            awaitRouted(Shard.ALL.stream()
                    .map(shard -> appender.append(
                            new Appender.Sender(shard, null), Appender.rowsOf(List.of(EntryCodec.Packed.EMPTY))))
                    .toList());
        } catch (DataAccessException e) {
            // With Redis away no value is accepted, and the caches catch up by themselves.
        }
    }

    /** Gives the router a moment to finish with a pass that the recorder has read. */
    public void awaitRouted(Shard shard, Pass pass) {
        awaitRouted(List.of(new Appender.Appended(
                shard, List.of(), pass.entries().get(pass.entries().size() - 1).id())));
    }

    /** Room is checked before any shard is written, so that a refusal stores nothing. */
    private void requireRoom(@Nullable TenantId tenant, List<ValueBatch> batches) {
        limits.forEach(limit -> limit.requireRoom(batches));
        if (bySender(tenant, batches).keySet().stream().anyMatch(appender::isFull)) {
            throw Problem.of(
                            503,
                            "ingest-backlog-full",
                            "The values waiting to be stored have reached their limit. Send these again later.")
                    .retryAfter(Duration.ofSeconds(5));
        }
    }

    private List<Appender.Appended> store(@Nullable TenantId tenant, List<ValueBatch> batches) {
        var entries = new HashMap<Appender.Sender, List<EntryCodec.Packed>>();
        bySender(tenant, batches).forEach((sender, own) -> entries.put(sender, EntryCodec.pack(own)));
        List<Appender.Appended> appended = entries.isEmpty() ? List.of() : appender.store(entries);
        batches.forEach(batch ->
                throughput.count(Flow.VALUES, batch.tenant(), batch.readings().size()));
        return appended;
    }

    private static Map<Appender.Sender, List<ValueBatch>> bySender(
            @Nullable TenantId tenant, List<ValueBatch> batches) {
        return batches.stream()
                .collect(Collectors.groupingBy(batch -> new Appender.Sender(Shard.of(batch.device()), tenant)));
    }

    private boolean awaitRouted(List<Appender.Appended> appended) {
        long deadline = System.nanoTime() + ROUTER_PATIENCE.toNanos();
        for (Appender.Appended one : appended) {
            while (lua.run(ROUTED, List.of(one.shard().stream(stage)), List.of(one.lastId()))
                            .number(0)
                    == 0) {
                if (System.nanoTime() - deadline > 0) {
                    return false;
                }
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
            }
        }
        return true;
    }
}
