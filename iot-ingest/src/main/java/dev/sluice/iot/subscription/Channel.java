package dev.sluice.iot.subscription;

import dev.sluice.core.redis.ChannelListener;
import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.core.wire.WireNames;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** The Pub/Sub channels that each subscription has. */
public enum Channel {
    /** Carries the newest values as a JSON array. */
    LIVE,
    /** Says that a waiting pull may now find something. */
    WAKE;

    public String of(KeyPrefix stage, SubscriptionId subscription) {
        return prefix(stage) + subscription.value();
    }

    public ChannelListener<SubscriptionId> listener(
            RedisConnectionFactory connections, KeyPrefix stage, Audience audience) {
        return new ChannelListener<>(connections, WireNames.of(this), prefix(stage), audience);
    }

    /** Whoever has clients of some subscriptions. */
    public interface Audience extends ChannelListener.Audience<SubscriptionId> {

        @Override
        default String nameOf(SubscriptionId id) {
            return Long.toString(id.value());
        }

        @Override
        default SubscriptionId idOf(String name) {
            return new SubscriptionId(Long.parseLong(name));
        }
    }

    private String prefix(KeyPrefix stage) {
        return stage.key(WireNames.of(this), "");
    }
}
