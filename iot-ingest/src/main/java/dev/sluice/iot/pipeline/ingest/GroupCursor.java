package dev.sluice.iot.pipeline.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sluice.iot.value.ValueBatch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.springframework.data.redis.connection.stream.Consumer;
import org.springframework.data.redis.connection.stream.MapRecord;
import org.springframework.data.redis.connection.stream.ReadOffset;
import org.springframework.data.redis.connection.stream.StreamOffset;
import org.springframework.data.redis.connection.stream.StreamReadOptions;
import org.springframework.data.redis.core.script.RedisScript;

/** One reader's place in one shard: pending entries first, then new ones. */
final class GroupCursor {

    /** Every owner reads under this name, so what a dead node held is simply the next owner's pending list. */
    private static final String CONSUMER = "owner";

    private static final RedisScript<?> ACKNOWLEDGE = OwnedShard.script("acknowledge");
    private static final RedisScript<?> FENCE = OwnedShard.script("fence");
    private static final int ENTRIES_PER_READ = 32;

    /** Bounds a pass, and with it the heap, however long the backlog is. About 30,000 values. */
    private static final int PASS_BYTES = 1 << 20;

    private static final Duration BLOCK = Duration.ofSeconds(1);
    private static final Duration IDLE_CHECK = Duration.ofSeconds(5);

    private final OwnedShard shard;
    private final String group;
    private final IngestDeadLetters deadLetters;

    /** The entries that it has given out since its last restart, and that are not acknowledged. */
    private final Set<String> held = new HashSet<>();

    private boolean restarted;
    private boolean hasPending;
    private boolean hasMore;
    private String lastPending = "0";
    private long redisMillis;
    private long checkedNanos;
    private long settledBefore;
    private long repeatsBefore;
    private long emptyAt;
    private long fullAt;

    GroupCursor(OwnedShard shard, String group, IngestDeadLetters deadLetters) {
        this.shard = shard;
        this.group = group;
        this.deadLetters = deadLetters;
    }

    /** Goes back to the first entry that is not acknowledged. */
    void restart() {
        held.clear();
        restarted = true;
        acknowledge(List.of());
    }

    /** {@code wait} lets it wait a while for the first entry. */
    Pass next(boolean wait) {
        var entries = new ArrayList<Pass.Entry>();
        long bytes = 0;
        do {
            for (MapRecord<String, String, byte[]> record : read(wait && entries.isEmpty())) {
                if (held.add(record.getId().getValue())) {
                    entries.add(decode(record));
                    bytes += entries.get(entries.size() - 1).heapBytes();
                }
            }
        } while (hasMore && bytes < PASS_BYTES);
        var pass = new Pass(
                entries,
                hasMore ? entries.get(entries.size() - 1).arrivedAt() : emptyAt,
                now(),
                fullAt,
                settledBefore,
                restarted);
        restarted = false;
        return pass;
    }

    /** Whether the last pass left entries unread. */
    boolean hasMore() {
        return hasMore;
    }

    /** Throws if the shard has a later owner. That one finds what was read meanwhile among its pending entries. */
    void fence() {
        shard.run(FENCE, List.of());
    }

    /** Also recreates a lost group, and notices entries whose delivery was lost with a connection. */
    void acknowledge(List<Pass.Entry> entries) {
        var arguments = new ArrayList<>(List.of(group));
        entries.forEach(entry -> arguments.add(entry.id()));
        Lua.Row reply = shard.run(ACKNOWLEDGE, arguments);
        entries.forEach(entry -> held.remove(entry.id()));
        redisMillis = reply.number(0);
        checkedNanos = System.nanoTime();
        hasPending = reply.number(1) > held.size();
        lastPending = "0";
        fullAt = reply.number(2);
        settledBefore = reply.number(3);
        repeatsBefore = reply.number(4);
    }

    /** Whether an acknowledgement is worth sending with no entries. */
    boolean isCheckDue() {
        return now() - redisMillis >= IDLE_CHECK.toMillis();
    }

    @SuppressWarnings("unchecked") // read takes generic varargs
    private List<MapRecord<String, String, byte[]>> read(boolean wait) {
        boolean blocks = wait && !hasPending;
        StreamReadOptions options = StreamReadOptions.empty().count(ENTRIES_PER_READ);
        long latest = now() + (blocks ? BLOCK.toMillis() : 0);
        List<MapRecord<String, String, byte[]>> records = requireNonNull(shard.lua()
                .redis()
                .<String, byte[]>opsForStream()
                .read(
                        Consumer.from(group, CONSUMER),
                        blocks ? options.block(BLOCK) : options,
                        StreamOffset.create(
                                shard.keys().get(0),
                                hasPending ? ReadOffset.from(lastPending) : ReadOffset.lastConsumed())));
        hasMore = hasPending || records.size() == ENTRIES_PER_READ;
        if (hasPending) {
            hasPending = !records.isEmpty();
            lastPending = hasPending ? records.get(records.size() - 1).getId().getValue() : "0";
        } else if (!hasMore) {
            // The bound keeps a pause of this process from passing for silence on the stream.
            emptyAt = Math.min(now(), latest);
        }
        return records;
    }

    private Pass.Entry decode(MapRecord<String, String, byte[]> record) {
        String id = record.getId().getValue();
        long arrivedAt = requireNonNull(record.getId().getTimestamp());
        byte[] stated = record.getValue().get("source");
        // The first stored format of an entry has no source.
        String source = stated == null ? shard.shard().sourceAt(arrivedAt) + id : new String(stated, UTF_8);
        List<ValueBatch> batches =
                deadLetters.decode(shard.shard(), group, id, record.getValue().getOrDefault("data", new byte[0]));
        return new Pass.Entry(id, source, arrivedAt, batches, arrivedAt < repeatsBefore);
    }

    /** Redis's clock, which entry ids follow. */
    private long now() {
        return redisMillis + (System.nanoTime() - checkedNanos) / 1_000_000;
    }
}
