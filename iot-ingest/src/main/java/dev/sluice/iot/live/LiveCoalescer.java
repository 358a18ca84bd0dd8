package dev.sluice.iot.live;

import dev.sluice.core.loop.Loop;
import dev.sluice.iot.subscription.SubscriptionId;
import dev.sluice.iot.value.Value;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** Publishes at most once in 100 ms, the newest value of each point. After a quiet spell it publishes at once. */
public final class LiveCoalescer {

    private static final Duration PERIOD = Duration.ofMillis(100);
    private static final Duration UNTIL_WOKEN = Duration.ofMinutes(1);

    private final BiConsumer<SubscriptionId, List<Value>> publisher;
    private final Loop loop = new Loop("live-publisher", this::publish);
    private Map<SubscriptionId, NewestValues> waiting = new HashMap<>();
    private boolean idle = true;

    public LiveCoalescer(BiConsumer<SubscriptionId, List<Value>> publisher) {
        this.publisher = publisher;
    }

    public Loop loop() {
        return loop;
    }

    public synchronized void offer(SubscriptionId subscription, Collection<List<Value>> entries) {
        entries.forEach(waiting.computeIfAbsent(subscription, id -> new NewestValues())::offer);
        if (idle) {
            idle = false;
            loop.wake();
        }
    }

    /** What a failure loses here, listeners make up for with their next snapshot. */
    private Duration publish() {
        long started = System.nanoTime();
        Map<SubscriptionId, NewestValues> due = take();
        if (due.isEmpty()) {
            return UNTIL_WOKEN;
        }
        due.forEach((subscription, values) -> publisher.accept(subscription, values.all()));
        Duration rest = PERIOD.minusNanos(System.nanoTime() - started);
        return rest.isNegative() ? Duration.ZERO : rest;
    }

    private synchronized Map<SubscriptionId, NewestValues> take() {
        Map<SubscriptionId, NewestValues> due = waiting;
        waiting = new HashMap<>();
        idle = due.isEmpty();
        return due;
    }
}
