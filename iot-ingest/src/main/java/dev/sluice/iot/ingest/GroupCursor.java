package dev.sluice.iot.ingest;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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

    private static final RedisScript<?> ACKNOWLEDGE = Lua.script(Lua.STREAMS, "ingest/acknowledge");
    private static final String ALL_GROUPS =
            Stream.of(PipelineStage.values()).map(PipelineStage::group).collect(Collectors.joining(" "));
    private static final int ENTRIES_PER_READ = 32;
    private static final Duration BLOCK = Duration.ofSeconds(1);
    private static final Duration TRIM_EVERY = Duration.ofSeconds(1);
    private static final Duration IDLE_CHECK = Duration.ofSeconds(10);

    private final Lua lua;
    private final List<String> keys;
    private final String group;
    private boolean hasPending;
    private String lastPending = "0";
    private long redisMillis;
    private long checkedNanos;
    private long trimmedAt;
    private long emptyAt;
    private long fullAt;

    GroupCursor(Lua lua, List<String> streamAndCounters, PipelineStage stage) {
        this.lua = lua;
        this.keys = streamAndCounters;
        this.group = stage.group();
    }

    /** Adds the next entries to {@code into}, and returns false if they were the last. */
    @SuppressWarnings("unchecked") // read takes generic varargs
    boolean read(boolean wait, List<MapRecord<String, String, byte[]>> into) {
        boolean blocks = wait && !hasPending;
        StreamReadOptions options = StreamReadOptions.empty().count(ENTRIES_PER_READ);
        long latest = now() + (blocks ? BLOCK.toMillis() : 0);
        List<MapRecord<String, String, byte[]>> records = requireNonNull(lua.redis()
                .<String, byte[]>opsForStream()
                .read(
                        Consumer.from(group, CONSUMER),
                        blocks ? options.block(BLOCK) : options,
                        StreamOffset.create(
                                keys.get(0), hasPending ? ReadOffset.from(lastPending) : ReadOffset.lastConsumed())));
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

    /** Also recreates a lost group, and notices entries whose delivery was lost with a connection. */
    void acknowledge(List<String> ids) {
        boolean trim = now() - trimmedAt >= TRIM_EVERY.toMillis();
        var arguments = new ArrayList<>(List.of(group, trim ? ALL_GROUPS : ""));
        arguments.addAll(ids);
        Lua.Row reply = lua.run(ACKNOWLEDGE, keys, arguments);
        redisMillis = reply.number(0);
        checkedNanos = System.nanoTime();
        hasPending = reply.number(1) > 0;
        fullAt = reply.number(2);
        lastPending = "0";
        // A skipped trim is made up for by the next pass, even an empty one.
        trimmedAt = trim ? redisMillis : trimmedAt;
    }

    /** Whether an acknowledgement is worth sending with no ids. */
    boolean isCheckDue() {
        return trimmedAt != redisMillis || now() - redisMillis >= IDLE_CHECK.toMillis();
    }

    /** When the stream last had nothing more to give. */
    long emptyAt() {
        return emptyAt;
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
