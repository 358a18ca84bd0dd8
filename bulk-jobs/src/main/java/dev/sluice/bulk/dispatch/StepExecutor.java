package dev.sluice.bulk.dispatch;

import dev.sluice.bulk.SteadyClock;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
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

    static final double QUICK_MILLIS = 5;

    /** A tiny group's calls start before all others that wait. */
    private static final long AHEAD = Long.MIN_VALUE;

    private final SteadyClock clock;
    private final Consumer<Call> startWorker;
    private final BooleanSupplier mayStart;
    private final Runnable runningLow;
    private final Set<ResourceState> waiting = new LinkedHashSet<>();
    private final Set<Call> running = new LinkedHashSet<>();
    private int workers = 1;
    private int stuck;
    private int peakBusy;
    private long sequence;

    /**
     * Makes a pool of one worker.
     *
     * @param startWorker runs a call on another thread, which then calls {@link #finish}
     * @param runningLow is told when it is time to claim more
     */
    StepExecutor(SteadyClock clock, Consumer<Call> startWorker, BooleanSupplier mayStart, Runnable runningLow) {
        this.clock = clock;
        this.startWorker = startWorker;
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
            call.sequence = sequence++ + (call.feed.isTiny() ? AHEAD : 0);
            call.resource.prefetched.add(call);
            waiting.add(call.resource);
        }
        startMore();
        waiting.forEach(resource -> resource.wakeAtPrefetched = resource.prefetched.size() / 2);
    }

    /** Takes back calls that have not started. */
    synchronized List<Call> recall(ResourceState resource, Predicate<Call> which) {
        List<Call> recalled = resource.prefetched.stream().filter(which).toList();
        resource.prefetched.removeAll(Set.copyOf(recalled));
        if (resource.prefetched.isEmpty()) {
            waiting.remove(resource);
        }
        return recalled;
    }

    synchronized ClaimBudget budget(Collection<ResourceState> resources) {
        ClaimBudget budget = new ClaimBudget(workers, workers - (running.size() - stuck));
        resources.forEach(budget::add);
        return budget;
    }

    /** Sets aside the calls that are stuck, cuts short those that are overdue, and starts what can start. */
    synchronized void tend() {
        long now = clock.nanos();
        for (Call call : running) {
            long age = now - call.startedNanos;
            Runnable onTimeout = call.onTimeout;
            if (age > call.timeoutNanos && onTimeout != null) {
                call.onTimeout = null;
                onTimeout.run();
            }
            if (!call.stuck && age >= TimeUnit.MILLISECONDS.toNanos(STUCK_MILLIS)) {
                call.stuck = true;
                call.resource.stuck++;
                stuck++;
            }
        }
        startMore();
    }

    synchronized void startMore() {
        for (Call call = next(); call != null; call = next()) {
            startWorker.accept(call);
        }
    }

    synchronized int takePeakBusy() {
        int peak = Math.min(peakBusy, workers);
        peakBusy = running.size();
        return peak;
    }

    /** Starts nothing more. */
    synchronized void close() {
        waiting.clear();
    }

    /** Returns the worker's next call, so that a busy pool hands nothing from thread to thread. */
    synchronized @Nullable Call finish(Call call) {
        // An interrupt that was meant for this call must not reach the next.
        Thread.interrupted();
        ResourceState resource = call.resource;
        running.remove(call);
        resource.running--;
        if (call.stuck) {
            resource.stuck--;
            stuck--;
        }
        double millis = (clock.nanos() - call.startedNanos) / 1e6;
        resource.usualMillis += (millis - resource.usualMillis) / 8;
        if (millis < QUICK_MILLIS) {
            resource.lastQuickCallAt = clock.millis();
        }
        Call next = next();
        if (next == null || resource.prefetched.size() <= resource.wakeAtPrefetched) {
            runningLow.run();
        }
        return next;
    }

    /** Until the dispatcher has looked, and has perhaps taken it back. A quick target could get a thousand calls meanwhile. */
    private static boolean isHeldBack(Call call) {
        return call.scope.permits.signals().isAlarmed() || (call.feed.refusals.isRefusing() && !call.probe);
    }

    private @Nullable Call next() {
        int free = workers - (running.size() - stuck);
        Call oldest = null;
        for (ResourceState resource : waiting) {
            Call head = resource.prefetched.element();
            if (free > resource.stuck && !isHeldBack(head) && (oldest == null || head.sequence < oldest.sequence)) {
                oldest = head;
            }
        }
        if (oldest == null || !mayStart.getAsBoolean()) {
            return null;
        }
        ResourceState resource = oldest.resource;
        resource.prefetched.remove();
        if (resource.prefetched.isEmpty()) {
            waiting.remove(resource);
        }
        resource.running++;
        oldest.scope.calling.incrementAndGet();
        oldest.startedNanos = clock.nanos();
        running.add(oldest);
        peakBusy = Math.max(peakBusy, running.size());
        return oldest;
    }
}
