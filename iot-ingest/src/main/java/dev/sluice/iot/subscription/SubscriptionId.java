package dev.sluice.iot.subscription;

import dev.sluice.core.redis.Stage;
import java.util.List;

/** Never reused, so a new subscription with an old name starts with an empty stream. */
public record SubscriptionId(long value) {

    public String stream(Stage stage) {
        return key(stage, "stream");
    }

    public List<String> streamAndCounters(Stage stage) {
        return List.of(stream(stage), key(stage, "counters"));
    }

    /** A key in this subscription's Cluster slot. */
    public String key(Stage stage, String name) {
        return stage.key("subscriptions", "{subscription_" + value + "}", name);
    }
}
