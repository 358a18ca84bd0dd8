package dev.sluice.iot.pipeline.ingest;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.database.SharedCommits;
import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.core.redis.RedisMemory;
import dev.sluice.iot.value.ValueSettings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.stereotype.Component;

/** Writes entries to Redis and then to the journal. Values that arrive meanwhile share the next entries, calls and commit. */
@Component
class Appender {

    private static final RedisScript<?> APPEND = Lua.script(Lua.STREAMS, "iot/pipeline/ingest/append");

    /** Who appends to a shard. Sluice itself and its pollers are no tenant. */
    record Sender(Shard shard, @Nullable TenantId tenant) {}

    /** What a shard took: the rows for the journal, and the last one's id. */
    record Appended(Shard shard, List<Journal.Row> rows, String lastId) {}

    private final Lua lua;
    private final KeyPrefix stage;
    private final Journal journal;
    private final RedisMemory redis;
    private final long backlogLimit;
    private final Set<Sender> full = ConcurrentHashMap.newKeySet();
    private final SharedCommits<Map<Sender, List<EntryCodec.Packed>>, Map<Sender, Supplier<Appended>>> commits =
            new SharedCommits<>(this::storeAll, failure -> false);

    Appender(Lua lua, KeyPrefix stage, Journal journal, ValueSettings settings, RedisMemory redis) {
        this.lua = lua;
        this.stage = stage;
        this.journal = journal;
        this.redis = redis;
        this.backlogLimit = settings.maxIngestBacklog().toBytes();
    }

    List<Appended> store(Map<Sender, List<EntryCodec.Packed>> entries) {
        Map<Sender, Supplier<Appended>> outcomes = commits.submit(entries);
        return entries.keySet().stream()
                .map(sender -> requireNonNull(outcomes.get(sender)).get())
                .toList();
    }

    /** Writes to Redis alone. */
    Appended append(Sender sender, List<Journal.Row> rows) {
        return start(sender, rows).get();
    }

    /** It asks Redis only if the last append left no room. */
    boolean isFull(Sender sender) {
        if (full.contains(sender)) {
            append(sender, List.of());
        }
        return full.contains(sender);
    }

    /** Numbered within the write, so that the journal keeps their order. Redis puts the shard and its time before each name. */
    static List<Journal.Row> rowsOf(List<EntryCodec.Packed> entries) {
        String random = HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
        return IntStream.range(0, entries.size())
                .mapToObj(i -> new Journal.Row(
                        random + HexFormat.of().toHexDigits((short) i),
                        entries.get(i).count(),
                        entries.get(i).data()))
                .toList();
    }

    /** A shard that fails, as one of a Cluster's may, fails only those who wrote to it. */
    private List<Map<Sender, Supplier<Appended>>> storeAll(List<Map<Sender, List<EntryCodec.Packed>>> requests) {
        var outcomes = new HashMap<Sender, Supplier<Appended>>();
        joined(requests).forEach((sender, entries) -> outcomes.put(sender, start(sender, rowsOf(entries))));
        var rows = new ArrayList<Journal.Row>();
        outcomes.replaceAll((sender, call) -> {
            try {
                Appended appended = call.get();
                rows.addAll(appended.rows());
                return () -> appended;
            } catch (DataAccessException e) {
                return () -> {
                    throw e;
                };
            }
        });
        journal.record(rows);
        return Collections.nCopies(requests.size(), outcomes);
    }

    private static Map<Sender, List<EntryCodec.Packed>> joined(List<Map<Sender, List<EntryCodec.Packed>>> requests) {
        var bySender = new HashMap<Sender, List<EntryCodec.Packed>>();
        requests.forEach(request -> request.forEach((sender, entries) -> {
            List<EntryCodec.Packed> all = bySender.computeIfAbsent(sender, any -> new ArrayList<>());
            for (EntryCodec.Packed entry : entries) {
                boolean joins = !all.isEmpty() && all.get(all.size() - 1).hasRoomFor(entry);
                all.add(joins ? all.remove(all.size() - 1).with(entry) : entry);
            }
        }));
        return bySender;
    }

    private Supplier<Appended> start(Sender sender, List<Journal.Row> rows) {
        Shard shard = sender.shard();
        long shardLimit = Math.min(backlogLimit, redis.capacity() / 2) / Shard.ALL.size();
        var keys = new ArrayList<>(shard.keys(stage));
        keys.add(shard.key(stage, "shares"));
        var arguments = new ArrayList<Object>(List.of(
                shard.index(),
                shardLimit,
                sender.tenant() == null ? "" : sender.tenant().value()));
        rows.forEach(row -> Collections.addAll(arguments, row.source(), row.count(), row.data()));
        Lua.Call call = lua.start(Lua.Lane.SHARED, APPEND, keys, arguments);
        return () -> noteReply(sender, rows, call.reply());
    }

    private Appended noteReply(Sender sender, List<Journal.Row> rows, Lua.Row reply) {
        if (reply.number(0) == 1) {
            full.add(sender);
        } else {
            full.remove(sender);
        }
        String prefix = reply.text(1);
        return new Appended(
                sender.shard(),
                rows.stream()
                        .map(row -> new Journal.Row(prefix + row.source(), row.count(), row.data()))
                        .toList(),
                reply.text(2));
    }
}
