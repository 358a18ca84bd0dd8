package dev.sluice.iot.subscription.durable;

import dev.sluice.core.lease.Lease;
import dev.sluice.core.loop.Threads;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.pipeline.ingest.Shard;
import dev.sluice.iot.pipeline.ingest.SideBySide;
import dev.sluice.iot.subscription.SubscriptionId;
import dev.sluice.iot.value.Value;
import dev.sluice.iot.value.ValueJson;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.stereotype.Component;

/** Appends to subscriptions' streams. It uses a script, because each entry carries a running count of values. */
@Component
@ConditionalOnRole(Role.PIPELINE)
public class StreamWriter implements AutoCloseable {
    public record Append(SubscriptionId subscription, Map<String, List<Value>> bySource) {}

    private static final RedisScript<?> APPEND = SubscriptionScripts.script("append");
    private static final RedisScript<?> APPENDED = SubscriptionScripts.script("appended");
    private static final int AT_ONCE = 32;
    private static final int VALUES_AT_ONCE = 2000;

    private final SubscriptionScripts scripts;
    private final StreamTrimmer trimmer;
    private final ExecutorService writers = Executors.newCachedThreadPool(Threads.named("stream-writer"));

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

    /** Whether the subscription has had all of these sources, as far as Redis knows now. */
    public boolean hasAppended(SubscriptionId subscription, List<String> sources) {
        return scripts.run(APPENDED, subscription, List.of(), sources).number(0) == 1;
    }

    /** Only small ones go side by side, which bounds what the heap holds. */
    public void appendAll(Iterator<Append> appends, Shard shard, Lease lease) {
        while (appends.hasNext()) {
            var some = new ArrayList<Append>();
            int values = 0;
            while (appends.hasNext() && some.size() < AT_ONCE && values < VALUES_AT_ONCE) {
                Append next = appends.next();
                some.add(next);
                values += next.bySource().values().stream().mapToInt(List::size).sum();
            }
            var unused = SideBySide.map(writers, some, one -> {
                append(one.subscription(), one.bySource(), shard, lease);
                return true;
            });
        }
    }

    @Override
    public void close() {
        writers.shutdown();
    }
}
