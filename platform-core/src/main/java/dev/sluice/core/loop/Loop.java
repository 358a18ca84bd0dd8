package dev.sluice.core.loop;

import dev.sluice.core.problem.Outages;
import dev.sluice.core.problem.Problem;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.NestedExceptionUtils;

/**
 * Runs a step again and again on its own thread. A step that throws is logged once and retried with back-off. Declare
 * one as a bean, or start and stop it yourself.
 */
public final class Loop implements SmartLifecycle {
    private static final Logger log = LoggerFactory.getLogger(Loop.class);
    private static final Duration FIRST_BACK_OFF = Duration.ofMillis(100);
    private static final Duration LONGEST_BACK_OFF = Duration.ofSeconds(2);
    private static final Duration STOP_GRACE = Duration.ofSeconds(10);

    /** One pass. It returns how long to rest before the next. */
    @FunctionalInterface
    public interface Step {
        Duration run() throws Exception;
    }

    private final String name;
    private final Step step;
    private final Semaphore wakeUps = new Semaphore(0);
    private volatile @Nullable Thread thread;

    public Loop(String name, Step step) {
        this.name = name;
        this.step = step;
    }

    public static Loop every(String name, Duration rest, Runnable task) {
        return new Loop(name, () -> {
            task.run();
            return rest;
        });
    }

    /** For a step: one that fails holds up no other, unless a server is away. The last failure is thrown at the end. */
    public static <T> void forEach(Iterable<T> all, Consumer<T> task) {
        RuntimeException failure = null;
        for (T one : all) {
            try {
                task.accept(one);
            } catch (RuntimeException e) {
                failure = e;
                if (Outages.dependency(e).isPresent()) {
                    break;
                }
            }
        }
        if (failure != null) {
            throw failure;
        }
    }

    /** Cuts the present or the next rest short. */
    public void wake() {
        if (wakeUps.availablePermits() == 0) {
            wakeUps.release();
        }
    }

    @Override
    public synchronized void start() {
        if (thread == null) {
            Thread started = new Thread(this::run, name);
            started.setDaemon(true);
            thread = started;
            started.start();
        }
    }

    /** Lets the present pass finish, and interrupts it only if it overstays. */
    @Override
    public void stop() {
        Thread running = thread;
        thread = null;
        if (running == null || running == Thread.currentThread()) {
            return;
        }
        wakeUps.release();
        try {
            running.join(STOP_GRACE.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        running.interrupt();
    }

    @Override
    public boolean isRunning() {
        return thread != null;
    }

    private void run() {
        int failures = 0;
        while (thread == Thread.currentThread()) {
            Duration rest;
            try {
                rest = step.run();
                if (failures > 0) {
                    log.info("{} works again", name);
                }
                failures = 0;
            } catch (Throwable e) {
                // Errors too, such as a plug-in's missing class: nothing else would start this thread again.
                if (failures == 0 && isRunning()) {
                    report(e);
                }
                rest = Collections.min(
                        List.of(FIRST_BACK_OFF.multipliedBy(1L << Math.min(failures++, 10)), LONGEST_BACK_OFF));
            }
            try {
                if (!rest.isZero() && wakeUps.tryAcquire(rest.toNanos(), TimeUnit.NANOSECONDS)) {
                    wakeUps.drainPermits();
                }
            } catch (InterruptedException e) {
                return;
            }
        }
    }

    private void report(Throwable failure) {
        if (failure instanceof Problem refusal) {
            log.warn("{} is waiting: {}", name, refusal.detail());
        } else if (Outages.dependency(failure).isPresent()) {
            log.warn(
                    "{} is waiting: {}",
                    name,
                    NestedExceptionUtils.getMostSpecificCause(failure).toString());
        } else {
            log.error("{} failed and will try again", name, failure);
        }
    }
}
