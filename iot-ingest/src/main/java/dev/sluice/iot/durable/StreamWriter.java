package dev.sluice.iot.durable;

import dev.sluice.core.lease.Lease;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.ingest.Shard;
import dev.sluice.iot.subscription.SubscriptionId;
import dev.sluice.iot.value.Value;
import dev.sluice.iot.value.ValueJson;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.stereotype.Component;

/** Appends to subscriptions' streams. It uses a script, because each entry carries a running count of values. */
@Component
@ConditionalOnRole(Role.PIPELINE)
public class StreamWriter {

    private static final RedisScript<?> APPEND = SubscriptionScripts.script("append");

    private final SubscriptionScripts scripts;
    private final StreamTrimmer trimmer;

    StreamWriter(SubscriptionScripts scripts, StreamTrimmer trimmer) {
        this.scripts = scripts;
        this.trimmer = trimmer;
    }

    /** Each source's values become one delivery, unless the subscription has had that source. */
    public void append(SubscriptionId subscription, Map<String, List<Value>> bySource, Shard shard, Lease lease) {
        var arguments =
                new ArrayList<Object>(List.of(scripts.wakeUpChannel(subscription), shard.index(), lease.epoch()));
        bySource.forEach((source, values) -> {
            LongSummaryStatistics times = values.stream()
                    .mapToLong(value -> value.at().toEpochMilli())
                    .summaryStatistics();
            Collections.addAll(
                    arguments, source, values.size(), times.getMin(), times.getMax(), ValueJson.write(values));
        });
        scripts.runFenced(lease, APPEND, subscription, arguments);
        trimmer.grew(subscription);
    }
}
