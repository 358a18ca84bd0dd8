package dev.sluice.iot.pipeline.ingest;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.springframework.data.redis.connection.stream.Consumer;
import org.springframework.data.redis.connection.stream.MapRecord;
import org.springframework.data.redis.connection.stream.ReadOffset;
import org.springframework.data.redis.connection.stream.StreamOffset;
import org.springframework.data.redis.connection.stream.StreamReadOptions;
import org.springframework.data.redis.core.script.RedisScript;

/** One stage's place in one shard: pending entries first, then new ones. */
final class GroupCursor {

    /** Every owner reads under this name, so what a dead node held is simply the next owner's pending list. */
    private static final String CONSUMER = "owner";

    private static final RedisScript<?> ACKNOWLEDGE = OwnedShard.script("acknowledge");
    private static final RedisScript<?> FENCE = OwnedShard.script("fence");
    private static final int ENTRIES_PER_READ = 32;
    private static final Duration BLOCK = Duration.ofSeconds(1);
    private static final Duration IDLE_CHECK = Duration.ofSeconds(5);

    private final OwnedShard shard;
    private final String group;
    private boolean hasPending;
    private String lastPending = "0";
    private long redisMillis;
    private long checkedNanos;
    private long settledBefore;
    private long emptyAt;
    private long fullAt;

    GroupCursor(OwnedShard shard, PipelineStage stage) {
        this.shard = shard;
        this.group = stage.group();
    }

    /** Adds the next entries to {@code into}, and returns false if they were the last. */
    @SuppressWarnings("unchecked") // read takes generic varargs
    boolean read(boolean wait, List<MapRecord<String, String, byte[]>> into) {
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
        into.addAll(records);
        if (hasPending) {
            hasPending = !records.isEmpty();
            lastPending = hasPending ? records.get(records.size() - 1).getId().getValue() : "0";
            return true;
        }
        if (records.size() == ENTRIES_PER_READ) {
            return true;
        }
        // The bound keeps a pause of this process from passing for silence on the stream.
        emptyAt = Math.min(now(), latest);
        return false;
    }

    /** Throws if the shard has a later owner. That one finds what was read meanwhile among its pending entries. */
    void fence() {
        shard.run(FENCE, List.of());
    }

    /** Also recreates a lost group, and notices entries whose delivery was lost with a connection. */
    void acknowledge(List<String> ids) {
        var arguments = new ArrayList<>(List.of(group));
        arguments.addAll(ids);
        Lua.Row reply = shard.run(ACKNOWLEDGE, arguments);
        redisMillis = reply.number(0);
        checkedNanos = System.nanoTime();
        hasPending = reply.number(1) > 0;
        fullAt = reply.number(2);
        lastPending = "0";
        settledBefore = reply.number(3);
    }

    /** Whether an acknowledgement is worth sending with no ids. */
    boolean isCheckDue() {
        return now() - redisMillis >= IDLE_CHECK.toMillis();
    }

    /** When the stream last had nothing more to give. */
    long emptyAt() {
        return emptyAt;
    }

    long settledBefore() {
        return settledBefore;
    }

    /** When the shard was last seen to refuse values, or 0. */
    long fullAt() {
        return fullAt;
    }

    /** Redis's clock, which entry ids follow. */
    long now() {
        return redisMillis + (System.nanoTime() - checkedNanos) / 1_000_000;
    }
}
