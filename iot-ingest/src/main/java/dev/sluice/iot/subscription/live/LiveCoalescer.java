package dev.sluice.iot.subscription.live;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.budget.Allowance;
import dev.sluice.core.loop.Loop;
import dev.sluice.iot.device.catalog.Catalog;
import dev.sluice.iot.subscription.Subscription;
import dev.sluice.iot.subscription.SubscriptionId;
import dev.sluice.iot.value.Reading;
import io.micrometer.core.instrument.Counter;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Publishes the newest value of each point, at most once in 100 ms, and at once after a quiet spell. It holds a value once
 * for its tenant, however many subscriptions cover it, and tenants take turns.
 */
public final class LiveCoalescer {
    private static final long PERIOD = Duration.ofMillis(100).toNanos();
    private static final long TURN = Duration.ofMillis(5).toNanos();
    private static final long UNTIL_WOKEN = Duration.ofMinutes(1).toNanos();
    private static final int BYTES_FOR_A_READING = 160;

    private final Function<TenantId, List<Subscription>> subscriptions;
    private final BiConsumer<SubscriptionId, byte[]> publisher;
    private final Allowance memory;
    private final Catalog catalog;
    private final Counter dropped;
    private final Map<TenantId, Updates> byTenant = new ConcurrentHashMap<>();
    private final Loop loop = new Loop("live-publisher", this::publish);

    public LiveCoalescer(
            Function<TenantId, List<Subscription>> subscriptions,
            BiConsumer<SubscriptionId, byte[]> publisher,
            Allowance memory,
            Counter dropped,
            Catalog catalog) {
        this.catalog = catalog;
        this.subscriptions = subscriptions;
        this.publisher = publisher;
        this.memory = memory;
        this.dropped = dropped;
    }

    public Loop loop() {
        return loop;
    }

    /** What is dropped here, or lost to a failure, listeners make up for with their next snapshot. */
    public void offer(TenantId tenant, String device, List<Reading> readings) {
        if (memory.room(tenant) > 0) {
            byTenant.computeIfAbsent(tenant, Updates::new).offer(device, readings);
        } else {
            dropped.increment(readings.size());
        }
    }

    private Duration publish() {
        long rest = UNTIL_WOKEN;
        for (Updates updates : byTenant.values()) {
            rest = Math.min(rest, updates.takeTurn());
        }
        return Duration.ofNanos(rest);
    }

    private static long bytesOf(@Nullable Reading reading) {
        return reading == null ? 0 : BYTES_FOR_A_READING + reading.textBytes();
    }

    private final class Updates {
        private final TenantId tenant;
        private NavigableMap<String, Map<String, Reading>> waiting = new TreeMap<>();
        private long waitingBytes;

        // These belong to the loop's thread.
        private @Nullable LiveRound round;
        private long roundBytes;
        private long busy;
        private long nextRoundAt = System.nanoTime();

        Updates(TenantId tenant) {
            this.tenant = tenant;
        }

        synchronized void offer(String device, List<Reading> readings) {
            if (waiting.isEmpty()) {
                loop.wake();
            }
            Map<String, Reading> points = waiting.computeIfAbsent(device, any -> new LinkedHashMap<>());
            long added = 0;
            for (Reading reading : readings) {
                Reading held = points.get(reading.name());
                if (held == null || reading.at() > held.at()) {
                    points.put(reading.name(), reading);
                    added += bytesOf(reading) - bytesOf(held);
                }
            }
            waitingBytes += added;
            memory.add(tenant, added);
        }

        /** Returns the nanoseconds until it needs another. */
        long takeTurn() {
            long started = System.nanoTime();
            if (round == null && started - nextRoundAt < 0) {
                return nextRoundAt - started;
            }
            LiveRound present = round != null ? round : beginRound(started);
            if (present == null) {
                return UNTIL_WOKEN;
            }
            round = null;
            try {
                round = present.publishUntil(started + TURN, publisher) ? null : present;
            } finally {
                endTurn(started);
            }
            return 0;
        }

        private @Nullable LiveRound beginRound(long now) {
            NavigableMap<String, Map<String, Reading>> due;
            synchronized (this) {
                if (waiting.isEmpty()) {
                    return null;
                }
                due = waiting;
                roundBytes = waitingBytes;
                waiting = new TreeMap<>();
                waitingBytes = 0;
            }
            busy = 0;
            nextRoundAt = now + PERIOD;
            return new LiveRound(due, subscriptions.apply(tenant), catalog.labelsFor(tenant));
        }

        /** After a long round it rests as long again, so that one tenant's fan-out never takes a whole core. */
        private void endTurn(long started) {
            long now = System.nanoTime();
            busy += now - started;
            if (round == null) {
                memory.add(tenant, -roundBytes);
                nextRoundAt += Math.max(0, now + busy - nextRoundAt);
            }
        }
    }
}
