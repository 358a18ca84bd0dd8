package dev.sluice.bulk.dispatch;

import dev.sluice.core.loop.Threads;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A partition's resizable pool. No resource ever has more calls running than there are workers. A call that has run for
 * {@link #STUCK_MILLIS} counts against its own resource only, so a target that hangs takes no worker from another.
 */
final class StepExecutor {

    static final long STUCK_MILLIS = 400;

    private final ExecutorService threads;
    private final Consumer<Call> work;
    private final BooleanSupplier mayStart;
    private final Runnable runningLow;
    private final Set<Bay> waiting = new LinkedHashSet<>();
    private final Set<Call> running = new LinkedHashSet<>();
    private int workers;
    private int stuck;
    private int peakBusy;
    private long sequence;

    /** {@code work} doesn't throw. {@code runningLow} is told when it is time to claim more. */
    StepExecutor(String name, int workers, Consumer<Call> work, BooleanSupplier mayStart, Runnable runningLow) {
        this.threads = Executors.newCachedThreadPool(Threads.named(name));
        this.workers = workers;
        this.work = work;
        this.mayStart = mayStart;
        this.runningLow = runningLow;
    }

    synchronized int workers() {
        return workers;
    }

    /** A smaller pool lets its running calls finish. */
    synchronized void resize(int workers) {
        this.workers = workers;
    }

    /** Calls start in the order given, as far as their resources allow. */
    synchronized void submit(List<Call> calls) {
        for (Call call : calls) {
            call.sequence = sequence++;
            call.bay.prefetched.add(call);
            waiting.add(call.bay);
        }
        startMore();
        waiting.forEach(bay -> bay.wakeAtPrefetched = bay.prefetched.size() / 2);
    }

    /** Takes back calls that have not started. */
    synchronized List<Call> recall(Bay bay, Predicate<Call> which) {
        List<Call> recalled = bay.prefetched.stream().filter(which).toList();
        bay.prefetched.removeAll(Set.copyOf(recalled));
        if (bay.prefetched.isEmpty()) {
            waiting.remove(bay);
        }
        return recalled;
    }

    synchronized Room room(Collection<Bay> bays) {
        Room room = new Room(workers, workers - (running.size() - stuck));
        bays.forEach(room::add);
        return room;
    }

    /** Sets aside the calls that are stuck, cuts short those that are overdue, and starts what can start. */
    synchronized void tend() {
        long now = System.nanoTime();
        for (Call call : running) {
            long age = now - call.startedNanos;
            Runnable onTimeout = call.onTimeout;
            if (age > call.timeoutNanos && onTimeout != null) {
                call.onTimeout = null;
                onTimeout.run();
            }
            if (!call.stuck && age >= TimeUnit.MILLISECONDS.toNanos(STUCK_MILLIS)) {
                call.stuck = true;
                call.bay.stuck++;
                stuck++;
            }
        }
        startMore();
    }

    synchronized void startMore() {
        for (Call call = next(); call != null; call = next()) {
            Call first = call;
            threads.execute(() -> workFrom(first));
        }
    }

    synchronized int takePeakBusy() {
        int peak = Math.min(peakBusy, workers);
        peakBusy = running.size();
        return peak;
    }

    /** Interrupts what still runs. */
    synchronized void close() {
        waiting.clear();
        threads.shutdownNow();
    }

    private void workFrom(Call first) {
        for (Call call = first; call != null; call = finish(call)) {
            work.accept(call);
        }
    }

    /** Returns the worker's next call, so that a busy pool hands nothing from thread to thread. */
    private synchronized @Nullable Call finish(Call call) {
        // An interrupt that was meant for this call must not reach the next.
        Thread.interrupted();
        Bay bay = call.bay;
        running.remove(call);
        bay.running--;
        if (call.stuck) {
            bay.stuck--;
            stuck--;
        }
        bay.usualMillis += ((System.nanoTime() - call.startedNanos) / 1e6 - bay.usualMillis) / 8;
        Call next = next();
        if (next == null || bay.prefetched.size() <= bay.wakeAtPrefetched) {
            runningLow.run();
        }
        return next;
    }

    private @Nullable Call next() {
        int free = workers - (running.size() - stuck);
        Call oldest = null;
        for (Bay bay : waiting) {
            Call head = bay.prefetched.element();
            if (free > bay.stuck
                    && !bay.gate.signals().isAlarmed()
                    && (oldest == null || head.sequence < oldest.sequence)) {
                oldest = head;
            }
        }
        if (oldest == null || !mayStart.getAsBoolean()) {
            return null;
        }
        Bay bay = oldest.bay;
        bay.prefetched.remove();
        if (bay.prefetched.isEmpty()) {
            waiting.remove(bay);
        }
        bay.running++;
        oldest.startedNanos = System.nanoTime();
        running.add(oldest);
        peakBusy = Math.max(peakBusy, running.size());
        return oldest;
    }
}
