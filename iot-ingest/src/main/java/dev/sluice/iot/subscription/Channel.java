package dev.sluice.iot.subscription;

import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.core.wire.WireNames;

/** The Pub/Sub channels that each subscription has. */
public enum Channel {
    /** Carries the newest values as a JSON array. */
    LIVE,
    /** Says that a waiting pull may now find something. */
    WAKE;

    public String of(KeyPrefix stage, SubscriptionId subscription) {
        return prefix(stage) + subscription.value();
    }

    String prefix(KeyPrefix stage) {
        return stage.key(WireNames.of(this), "");
    }
}
