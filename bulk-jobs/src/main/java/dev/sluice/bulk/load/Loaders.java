package dev.sluice.bulk.load;

import dev.sluice.core.loop.Loop;
import dev.sluice.core.loop.Threads;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import java.time.Duration;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/** Runs this node's share of the loads. Where more are due than it has threads, they take turns. */
@Component
@ConditionalOnRole(Role.WORKER)
class Loaders {
    private static final int THREADS = 4;
    private static final long TURN_MILLIS = 5000;
    private static final Duration LOOK_EVERY = Duration.ofMillis(250);

    private final LoadRun.LoadServices services;
    private final Set<LoadRun> running = ConcurrentHashMap.newKeySet();
    private final ExecutorService threads = Executors.newCachedThreadPool(Threads.named("load"));
    private final Loop loop = new Loop("loads", this::look);

    Loaders(LoadRun.LoadServices services) {
        this.services = services;
    }

    @Bean
    Loop loadLoop() {
        return loop;
    }

    /** Another node goes on at once from what is handed over. */
    @EventListener(ContextClosedEvent.class)
    void handOver() throws InterruptedException {
        loop.stop();
        running.forEach(LoadRun::giveWay);
        threads.shutdown();
        if (!threads.awaitTermination(TURN_MILLIS, TimeUnit.MILLISECONDS)) {
            threads.shutdownNow();
        }
    }

    private Duration look() {
        running.forEach(LoadRun::renew);
        if (!services.loads().anyDue()) {
            return LOOK_EVERY;
        }
        if (running.size() >= THREADS) {
            running.stream()
                    .max(Comparator.comparingLong(LoadRun::ageMillis))
                    .filter(oldest -> oldest.ageMillis() > TURN_MILLIS)
                    .ifPresent(LoadRun::giveWay);
            return LOOK_EVERY;
        }
        Optional<LoadRun> claimed = services.loads().claim().map(claim -> new LoadRun(services, claim));
        claimed.ifPresent(this::start);
        return claimed.isPresent() ? Duration.ZERO : LOOK_EVERY;
    }

    private void start(LoadRun run) {
        running.add(run);
        threads.execute(() -> {
            try {
                run.run();
            } finally {
                running.remove(run);
                loop.wake();
            }
        });
    }
}
