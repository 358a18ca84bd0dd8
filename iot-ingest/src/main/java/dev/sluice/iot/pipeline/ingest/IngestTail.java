package dev.sluice.iot.pipeline.ingest;

import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.value.ValueBatch;
import java.util.ArrayList;
import java.util.List;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.stereotype.Component;

/** Follows all four shards for a reader that can catch up from history, and so must hold nothing back. */
@Component
@ConditionalOnRole(Role.PIPELINE)
public class IngestTail {

    private static final RedisScript<?> TAIL = Lua.script(Lua.STREAMS, "iot/pipeline/ingest/tail");

    /** After the entry {@code id} of a shard, and so after {@code offset} values. */
    public record Position(String id, long offset) {}

    /**
     * What one read has brought.
     *
     * @param complete whether nothing was left unread
     * @param gap whether entries went before they were read
     */
    public record Read(List<ValueBatch> batches, List<Position> positions, boolean complete, boolean gap) {}

    private final Lua lua;
    private final KeyPrefix stage;

    IngestTail(Lua lua, KeyPrefix stage) {
        this.lua = lua;
        this.stage = stage;
    }

    public List<Position> ends() {
        return Shard.ALL.stream()
                .map(shard -> lua.run(TAIL, shard.keys(stage), List.of()))
                .map(reply -> new Position(reply.text(1), reply.number(0)))
                .toList();
    }

    public Read after(List<Position> from) {
        List<Lua.Call> calls = Shard.ALL.stream()
                .map(shard -> lua.start(
                        Lua.Lane.CONSUMING,
                        TAIL,
                        shard.keys(stage),
                        List.of(from.get(shard.index()).id())))
                .toList();
        var batches = new ArrayList<ValueBatch>();
        var positions = new ArrayList<Position>();
        boolean complete = true;
        boolean gap = false;
        for (Lua.Call call : calls) {
            Lua.Row reply = call.reply();
            Position position = from.get(positions.size());
            for (int i = 2; i < reply.cells().size(); i++) {
                Lua.Row entry = reply.row(i);
                gap |= entry.number(1) != position.offset();
                position = new Position(entry.text(0), entry.number(1) + entry.number(2));
                batches.addAll(decode(entry.bytes(3)));
            }
            boolean atEnd = position.offset() == reply.number(0);
            gap |= !atEnd && reply.cells().size() == 2;
            complete &= atEnd;
            positions.add(position);
        }
        return new Read(batches, positions, complete, gap);
    }

    private static List<ValueBatch> decode(byte[] data) {
        try {
            return EntryCodec.unpack(data);
        } catch (RuntimeException e) {
            // The router and the recorder keep it as a dead letter.
            return List.of();
        }
    }
}
