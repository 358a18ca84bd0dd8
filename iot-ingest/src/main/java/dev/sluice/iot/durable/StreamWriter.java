package dev.sluice.iot.durable;

import dev.sluice.core.redis.Stage;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.ingest.Lua;
import dev.sluice.iot.subscription.Channel;
import dev.sluice.iot.subscription.SubscriptionId;
import dev.sluice.iot.value.Value;
import dev.sluice.iot.value.ValueJson;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.LongSummaryStatistics;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.stereotype.Component;

/** Appends to subscriptions' streams. It uses a script, because each entry carries a running count of values. */
@Component
@ConditionalOnRole(Role.PIPELINE)
public class StreamWriter {

    private static final RedisScript<?> APPEND = Lua.script(Lua.STREAMS, "durable/append");

    private final Lua lua;
    private final Stage stage;
    private final StreamTrimmer trimmer;

    StreamWriter(Lua lua, Stage stage, StreamTrimmer trimmer) {
        this.lua = lua;
        this.stage = stage;
        this.trimmer = trimmer;
    }

    /** Each entry becomes one delivery. */
    public void append(SubscriptionId subscription, List<List<Value>> entries) {
        var arguments = new ArrayList<Object>(List.of(Channel.WAKE.of(stage, subscription)));
        for (List<Value> values : entries) {
            LongSummaryStatistics times = values.stream()
                    .mapToLong(value -> value.at().toEpochMilli())
                    .summaryStatistics();
            Collections.addAll(arguments, values.size(), times.getMin(), times.getMax(), ValueJson.write(values));
        }
        lua.run(APPEND, subscription.streamAndCounters(stage), arguments);
        trimmer.grew(subscription);
    }
}
