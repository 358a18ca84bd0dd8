package dev.sluice.iot.pipeline.ingest;

import dev.sluice.core.lease.Lease;
import java.util.ArrayList;
import java.util.List;
import org.springframework.data.redis.core.script.RedisScript;

/** A shard under this node's lease. Its scripts refuse to run once a later owner has run one. */
record OwnedShard(Shard shard, Lease lease, Lua lua, List<String> keys) {

    static RedisScript<?> script(String name) {
        return Lua.script(Lua.STREAMS, "iot/pipeline/ingest/shard", "iot/pipeline/ingest/" + name);
    }

    /** @throws LeaseLostException if the shard has a later owner */
    Lua.Row run(RedisScript<?> script, List<?> own) {
        var arguments = new ArrayList<Object>(List.of(lease.epoch()));
        arguments.addAll(own);
        return Lua.fenced(lease, lua.run(script, keys, arguments));
    }
}
