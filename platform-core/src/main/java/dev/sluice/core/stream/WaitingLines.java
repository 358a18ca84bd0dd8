package dev.sluice.core.stream;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.budget.Allowance;
import dev.sluice.core.loop.FairExecutor;
import dev.sluice.core.loop.Threads;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.web.context.request.async.DeferredResult;

/**
 * Requests that wait for something to take, in a line for each thing. They hold no thread. A wake-up has only the first of a line
 * look, and the next looks only if that one found something.
 *
 * @param <K> names a line
 * @param <R> what a look gives
 */
public final class WaitingLines<K, R> {

    /** How long after its wait the server ends a request that got stuck. */
    private static final Duration OVERRUN = Duration.ofSeconds(30);

    /** What a look gave. {@code againAfter} is null if it found something, and otherwise says when to look again unless woken. */
    public record Look<R>(R result, @Nullable Duration againAfter) {}

    private record Waiter<R>(Supplier<Look<R>> look, long deadline, DeferredResult<R> result, Runnable release) {}

    private final class Line {
        final K key;
        final TenantId tenant;
        final Deque<Waiter<R>> idle = new ArrayDeque<>();
        int looking;
        boolean woken;
        boolean queued;

        @Nullable
        Future<?> retry;

        Line(K key, TenantId tenant) {
            this.key = key;
            this.tenant = tenant;
        }
    }

    private final R nothing;
    private final Allowance places;
    private final FairExecutor looks;
    private final ScheduledThreadPoolExecutor timers;
    private final Map<K, Line> lines = new HashMap<>();
    private boolean closed;

    /** {@code nothing} is the answer when a wait is over. */
    public WaitingLines(String name, R nothing) {
        this.nothing = nothing;
        this.places = Allowance.ofConnections("open " + name);
        this.looks = new FairExecutor(name, 4);
        this.timers = new ScheduledThreadPoolExecutor(1, Threads.named(name + "-timer"));
        timers.setRemoveOnCancelPolicy(true);
    }

    /** Looks now, and again until it finds something or {@code wait} is over. */
    public DeferredResult<R> join(TenantId tenant, K key, Duration wait, Supplier<Look<R>> look) {
        Allowance.Claim place = places.takeOne(tenant);
        var timeout = new CompletableFuture<Future<?>>();
        var waiter = new Waiter<>(
                look,
                System.nanoTime() + wait.toNanos(),
                new DeferredResult<>(wait.plus(OVERRUN).toMillis()),
                () -> {
                    place.close();
                    var unused = timeout.thenAccept(timer -> timer.cancel(false));
                });
        Line line = enter(key, tenant);
        look(line, waiter);
        if (!waiter.result().hasResult()) {
            timeout.complete(timers.schedule(() -> giveUp(line, waiter), wait.toNanos(), TimeUnit.NANOSECONDS));
        }
        return waiter.result();
    }

    public synchronized void wake(K key) {
        Optional.ofNullable(lines.get(key)).ifPresent(this::wake);
    }

    public synchronized Set<K> keys() {
        return Set.copyOf(lines.keySet());
    }

    /** Answers every request now, so that a graceful shutdown doesn't wait for them. */
    public synchronized void close() {
        closed = true;
        List.copyOf(lines.values()).forEach(line -> List.copyOf(line.idle).forEach(waiter -> giveUp(line, waiter)));
    }

    private synchronized Line enter(K key, TenantId tenant) {
        Line line = lines.computeIfAbsent(key, any -> new Line(key, tenant));
        line.looking++;
        return line;
    }

    private synchronized void wake(Line line) {
        line.woken = true;
        if (!line.queued && !line.idle.isEmpty()) {
            line.queued = true;
            looks.execute(line.tenant, () -> takeFirst(line).ifPresent(first -> look(line, first)));
        }
    }

    private synchronized Optional<Waiter<R>> takeFirst(Line line) {
        line.queued = false;
        if (line.idle.isEmpty()) {
            return Optional.empty();
        }
        line.woken = false;
        line.looking++;
        return Optional.of(line.idle.remove());
    }

    private void look(Line line, Waiter<R> waiter) {
        Duration againAfter = null;
        try {
            Look<R> look = waiter.result().isSetOrExpired()
                    ? new Look<>(nothing, null)
                    : waiter.look().get();
            againAfter = look.againAfter();
            if (againAfter == null) {
                waiter.result().setResult(look.result());
            }
        } catch (RuntimeException e) {
            waiter.result().setErrorResult(e);
        } finally {
            endLook(line, waiter, againAfter);
        }
    }

    private synchronized void endLook(Line line, Waiter<R> waiter, @Nullable Duration againAfter) {
        line.looking--;
        if (againAfter == null) {
            leave(line, waiter);
            wake(line);
            return;
        }
        line.idle.add(waiter);
        if (closed || System.nanoTime() - waiter.deadline() >= 0) {
            giveUp(line, waiter);
        }
        if (line.woken) {
            wake(line);
        } else if (!line.idle.isEmpty()) {
            Optional.ofNullable(line.retry).ifPresent(timer -> timer.cancel(false));
            line.retry = timers.schedule(() -> wake(line), againAfter.toNanos(), TimeUnit.NANOSECONDS);
        }
    }

    /** One that is looking sees the time for itself. */
    private synchronized void giveUp(Line line, Waiter<R> waiter) {
        if (line.idle.remove(waiter)) {
            waiter.result().setResult(nothing);
            leave(line, waiter);
        }
    }

    private void leave(Line line, Waiter<R> waiter) {
        waiter.release().run();
        if (line.looking == 0 && line.idle.isEmpty()) {
            lines.remove(line.key);
        }
    }
}
