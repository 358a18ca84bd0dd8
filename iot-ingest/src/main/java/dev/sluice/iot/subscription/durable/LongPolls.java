package dev.sluice.iot.subscription.durable;

import dev.sluice.core.access.Caller;
import dev.sluice.core.budget.Allowance;
import dev.sluice.core.loop.Threads;
import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.subscription.Channel;
import dev.sluice.iot.subscription.ChannelListener;
import dev.sluice.iot.subscription.SubscriptionId;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.stereotype.Component;
import org.springframework.web.context.request.async.DeferredResult;

/** Pulls that wait for values. They hold no thread and no connection: a Pub/Sub message makes them try again. */
@Component
@ConditionalOnRole(Role.API)
class LongPolls {

    /** Nothing announces that a timeout or a delay has run out. */
    private static final Duration RETRY_WHILE_PENDING = Duration.ofMillis(250);

    private static final Duration RETRY = Duration.ofSeconds(1);
    /** How long after its wait the server ends a pull that got stuck. */
    private static final Duration OVERRUN = Duration.ofSeconds(30);

    private final Map<SubscriptionId, Set<Waiter>> waiting = new ConcurrentHashMap<>();
    private final Allowance places = Allowance.ofConnections("open pulls");
    private final ScheduledThreadPoolExecutor attempts = new ScheduledThreadPoolExecutor(4, Threads.named("long-poll"));
    private volatile boolean closing;

    LongPolls() {
        attempts.setRemoveOnCancelPolicy(true);
    }

    @Bean
    ChannelListener pullWakeUps(RedisConnectionFactory connections, KeyPrefix stage) {
        return new ChannelListener(
                connections,
                stage,
                Channel.WAKE,
                (id, message) -> waiting.getOrDefault(id, Set.of()).forEach(Waiter::wake),
                this::wakeAll);
    }

    /** Repeats {@code pull} until it finds something or {@code wait} is over. */
    DeferredResult<Pulled> start(Caller caller, SubscriptionId subscription, Duration wait, Supplier<Pulled> pull) {
        var waiter = new Waiter(subscription, wait, pull, places.takeOne(caller.account())::close);
        waiting.compute(subscription, (id, waiters) -> {
            Set<Waiter> all = waiters == null ? ConcurrentHashMap.newKeySet() : waiters;
            all.add(waiter);
            return all;
        });
        waiter.attempt();
        return waiter.result;
    }

    /** Answers every pull now, so that a graceful shutdown doesn't wait for them. */
    @EventListener(ContextClosedEvent.class)
    void close() {
        closing = true;
        wakeAll();
    }

    private void wakeAll() {
        waiting.values().forEach(waiters -> waiters.forEach(Waiter::wake));
    }

    private final class Waiter {
        private final SubscriptionId subscription;
        private final Supplier<Pulled> pull;
        private final Runnable release;
        private final long deadline;
        private final DeferredResult<Pulled> result;
        private final AtomicBoolean woken = new AtomicBoolean();
        private @Nullable ScheduledFuture<?> retry;
        private boolean done;

        Waiter(SubscriptionId subscription, Duration wait, Supplier<Pulled> pull, Runnable release) {
            this.subscription = subscription;
            this.release = release;
            this.pull = pull;
            this.deadline = System.nanoTime() + wait.toNanos();
            this.result = new DeferredResult<>(wait.plus(OVERRUN).toMillis());
        }

        void wake() {
            if (!woken.getAndSet(true)) {
                attempts.execute(this::attempt);
            }
        }

        synchronized void attempt() {
            woken.set(false);
            if (retry != null) {
                retry.cancel(false);
            }
            if (!done && (result.isSetOrExpired() || answer())) {
                done = true;
                release.run();
                waiting.computeIfPresent(
                        subscription, (id, waiters) -> waiters.remove(this) && waiters.isEmpty() ? null : waiters);
            }
        }

        /** Returns false if it has arranged to try again instead. */
        private boolean answer() {
            try {
                Pulled pulled = pull.get();
                long left = deadline - System.nanoTime();
                if (pulled.hasNothing() && left > 0 && !closing) {
                    Duration pause = pulled.anyPending() ? RETRY_WHILE_PENDING : RETRY;
                    retry = attempts.schedule(this::attempt, Math.min(left, pause.toNanos()), TimeUnit.NANOSECONDS);
                    return false;
                }
                result.setResult(pulled);
            } catch (RuntimeException e) {
                result.setErrorResult(e);
            }
            return true;
        }
    }
}
