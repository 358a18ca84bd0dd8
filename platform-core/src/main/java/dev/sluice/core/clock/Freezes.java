package dev.sluice.core.clock;

import dev.sluice.core.lease.Leases;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.role.RunsOnEdge;
import java.time.Duration;
import org.springframework.context.annotation.Bean;
import org.springframework.stereotype.Component;

/** Notices when this process has stood still. What a device sent meanwhile is read only afterwards, and would get the wrong time. */
@Component
@RunsOnEdge
public class Freezes {

    private static final Duration TICK = Duration.ofMillis(250);
    private static final Duration SHORT = Duration.ofSeconds(2);

    /** A node may lose its leases in a freeze of this length. */
    private static final Duration LONG = Leases.TERM.minusSeconds(2);

    private final Loop loop = Loop.every("freezes", TICK, this::tick);
    private volatile long tickedAt = System.nanoTime();
    private volatile long shortEndedAt = tickedAt;
    private volatile long longEndedAt = tickedAt;

    /** A reading of {@link System#nanoTime} that counts as after a freeze that has only just ended. */
    public long now() {
        if (isOverdue(SHORT)) {
            tick();
        }
        return System.nanoTime();
    }

    /** Whether it has stood still for 2 seconds or more since this reading of {@link System#nanoTime}. */
    public boolean any(long since) {
        return isOverdue(SHORT) || shortEndedAt - since > 0;
    }

    /** The same for long enough that another node may have taken over. */
    public boolean anyLong(long since) {
        return isOverdue(LONG) || longEndedAt - since > 0;
    }

    @Bean
    @ConditionalOnRole(Role.POLLER)
    public Loop freezeWatch() {
        return loop;
    }

    private synchronized void tick() {
        long now = System.nanoTime();
        if (isOverdue(SHORT)) {
            shortEndedAt = now;
        }
        if (isOverdue(LONG)) {
            longEndedAt = now;
        }
        tickedAt = now;
    }

    /** After a thaw, another thread may ask before the next tick. */
    private boolean isOverdue(Duration by) {
        return loop.isRunning() && System.nanoTime() - tickedAt > by.toNanos();
    }
}
