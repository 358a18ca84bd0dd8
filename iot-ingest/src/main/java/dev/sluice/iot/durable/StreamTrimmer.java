package dev.sluice.iot.durable;

import dev.sluice.core.loop.Loop;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.subscription.Subscription;
import dev.sluice.iot.subscription.SubscriptionId;
import dev.sluice.iot.subscription.SubscriptionIndex;
import dev.sluice.iot.subscription.Subscriptions;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Holds each subscription's stream to its retention and its backlog limit, and removes it once it is deleted. */
@Component
@ConditionalOnRole(Role.PIPELINE)
class StreamTrimmer {

    private static final RedisScript<?> TRIM = SubscriptionScripts.script("losses", "trim");
    /** A stream that grows is trimmed each second, and a quiet one this often. */
    private static final Duration ROUND = Duration.ofSeconds(10);

    private final SubscriptionScripts scripts;
    private final Subscriptions subscriptions;
    private final JdbcClient jdbc;
    private final Set<SubscriptionId> grown = ConcurrentHashMap.newKeySet();
    private long lastRound = System.nanoTime();

    StreamTrimmer(SubscriptionScripts scripts, Subscriptions subscriptions, JdbcClient jdbc) {
        this.scripts = scripts;
        this.subscriptions = subscriptions;
        this.jdbc = jdbc;
    }

    void grew(SubscriptionId subscription) {
        grown.add(subscription);
    }

    @Bean
    Loop streamTrimming() {
        return new Loop("stream-trimmer", this::trimDue);
    }

    /** Waits until no router can have the subscription in its cache, since a write would bring the stream back. */
    @Bean
    Loop streamRemoval() {
        return Loop.every("stream-remover", Duration.ofSeconds(30), () -> {
            List<SubscriptionId> deleted = jdbc.sql(
                            "SELECT id FROM point_subscriptions WHERE deleted_at < now() - interval '30 seconds'")
                    .query((row, n) -> new SubscriptionId(row.getLong(1)))
                    .list();
            for (SubscriptionId id : deleted) {
                scripts.remove(id);
                jdbc.sql("DELETE FROM point_subscriptions WHERE id = ?")
                        .param(id.value())
                        .update();
            }
        });
    }

    private Duration trimDue() {
        SubscriptionIndex index = subscriptions.current();
        if (System.nanoTime() - lastRound >= ROUND.toNanos()) {
            lastRound = System.nanoTime();
            index.all().forEach(subscription -> grown.add(subscription.id()));
        }
        boolean more = false;
        for (SubscriptionId id : List.copyOf(grown)) {
            grown.remove(id);
            Subscription subscription = index.byId(id);
            if (subscription != null && trim(subscription)) {
                grown.add(id);
                more = true;
            }
        }
        return more ? Duration.ZERO : Duration.ofSeconds(1);
    }

    private boolean trim(Subscription subscription) {
        return scripts.run(
                                TRIM,
                                subscription.id(),
                                subscription.groups().keySet(),
                                List.of(subscription.retention().toMillis(), subscription.maxBacklog()))
                        .number(0)
                == 1;
    }
}
