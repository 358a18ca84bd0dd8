package dev.sluice.iot.subscription.durable;

import dev.sluice.core.lease.Lease;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.pipeline.ingest.Lua;
import dev.sluice.iot.pipeline.ingest.Shard;
import dev.sluice.iot.subscription.SubscriptionId;
import dev.sluice.iot.value.BatchesCodec;
import dev.sluice.iot.value.Value;
import dev.sluice.iot.value.ValueBatch;
import dev.sluice.iot.value.ValueJson;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.LongSummaryStatistics;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.stereotype.Component;

/** Appends to subscriptions' streams. It uses a script, because each entry carries a running count of values. */
@Component
@ConditionalOnRole(Role.PIPELINE)
public class StreamWriter {

    /** It becomes one delivery, unless the subscription has had that source. */
    public record NewEntry(String source, List<ValueBatch> batches) {}

    public record Append(SubscriptionId subscription, List<NewEntry> entries) {}

    private static final RedisScript<?> APPEND = SubscriptionScripts.script("append");

    /** Bounds what the heap holds, and what a call makes others wait. */
    private static final int BYTES_ON_THEIR_WAY = 2 << 20;

    private final SubscriptionScripts scripts;
    private final StreamTrimmer trimmer;

    StreamWriter(SubscriptionScripts scripts, StreamTrimmer trimmer) {
        this.scripts = scripts;
        this.trimmer = trimmer;
    }

    public void appendAll(Iterator<Append> appends, Shard shard, Lease lease) {
        var calls = new ArrayList<Lua.Call>();
        int bytes = 0;
        while (appends.hasNext()) {
            Append append = appends.next();
            for (Iterator<NewEntry> entries = append.entries().iterator(); entries.hasNext(); ) {
                var arguments = new ArrayList<Object>(
                        List.of(scripts.wakeUpChannel(append.subscription()), shard.index(), lease.epoch()));
                while (entries.hasNext() && bytes < BYTES_ON_THEIR_WAY) {
                    bytes += add(entries.next(), arguments);
                }
                calls.add(scripts.start(Lua.Lane.ROUTING, APPEND, append.subscription(), List.of(), arguments));
                if (bytes >= BYTES_ON_THEIR_WAY) {
                    await(calls, lease);
                    bytes = 0;
                }
            }
            trimmer.grew(append.subscription());
        }
        await(calls, lease);
    }

    /** Returns its bytes. */
    private static int add(NewEntry entry, List<Object> arguments) {
        List<Value> values = ValueBatch.valuesOf(entry.batches());
        LongSummaryStatistics times =
                values.stream().mapToLong(value -> value.at().toEpochMilli()).summaryStatistics();
        byte[] json = ValueJson.write(values);
        Collections.addAll(
                arguments,
                entry.source(),
                values.size(),
                times.getMin(),
                times.getMax(),
                json,
                BatchesCodec.encode(entry.batches()));
        return json.length;
    }

    private static void await(List<Lua.Call> calls, Lease lease) {
        calls.forEach(call -> Lua.fenced(lease, call.reply()));
        calls.clear();
    }
}
