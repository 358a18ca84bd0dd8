package dev.sluice.iot.subscription;

import dev.sluice.core.redis.KeyPrefix;
import java.util.List;
import java.util.stream.Stream;

/** Never reused, so a new subscription with an old name starts with an empty stream. */
public record SubscriptionId(long value) {

    public String stream(KeyPrefix stage) {
        return key(stage, "stream");
    }

    /** In the order that subscription.lua expects. */
    public List<String> keys(KeyPrefix stage) {
        return Stream.of("stream", "counters", "sources", "draft/stream", "draft/sources", "unarchived")
                .map(name -> key(stage, name))
                .toList();
    }

    /** A key in this subscription's Cluster slot. */
    public String key(KeyPrefix stage, String name) {
        return stage.key("subscriptions", "{subscription_" + value + "}", name);
    }
}
