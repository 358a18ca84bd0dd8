package dev.sluice.app.admission;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.database.DatabaseWatch;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.redis.RedisWatch;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.springframework.stereotype.Component;

/**
 * Lets only a few of one tenant's requests run at a time, which leaves cores and pooled connections to the others. A
 * request gives up its turn while it waits for its client.
 */
@Component
class Turns {
    /** Half of the pool's connections. */
    private static final int AT_ONCE = 12;

    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final Map<TenantId, Semaphore> byTenant = new ConcurrentHashMap<>();
    private final BooleanSupplier serverIsAway;

    Turns(DatabaseWatch postgres, RedisWatch redis) {
        serverIsAway = () -> postgres.isAway() || !redis.isUp();
    }

    Turn take(TenantId tenant) throws InterruptedException {
        var turn = new Turn(byTenant.computeIfAbsent(tenant, any -> new Semaphore(AT_ONCE, true)));
        if (!turn.await()) {
            throw Problem.of(
                            429,
                            "too-many-requests",
                            "A tenant runs " + AT_ONCE + " requests at a time on a node, and this one waited "
                                    + PATIENCE.toSeconds() + " s for its turn. Send fewer at once.")
                    .retryAfter(Duration.ofSeconds(5));
        }
        return turn;
    }

    /** It belongs to the request's thread. */
    final class Turn implements AutoCloseable {
        private final Semaphore running;
        private boolean held;

        private Turn(Semaphore running) {
            this.running = running;
        }

        /** Requests that are stuck on one server must not hold up those that need only the other. */
        boolean await() throws InterruptedException {
            long deadline = System.nanoTime() + PATIENCE.toNanos();
            while (!held && !serverIsAway.getAsBoolean()) {
                if (System.nanoTime() - deadline > 0) {
                    return false;
                }
                held = running.tryAcquire(1, TimeUnit.SECONDS);
            }
            return true;
        }

        @Override
        public void close() {
            if (held) {
                held = false;
                running.release();
            }
        }
    }
}
