package dev.sluice.iot.device.write;

import dev.sluice.core.lease.Lease;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.loop.Threads;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.role.RunsOnEdge;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.driver.polling.LinkPoller;
import dev.sluice.iot.driver.polling.Poller;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.stereotype.Component;

/** Works off the pending writes of this poller's links: in order on each link, and on several links at once. */
@Component
@RunsOnEdge
@ConditionalOnRole(Role.POLLER)
class WriteDispatcher {

    private static final Logger log = LoggerFactory.getLogger(WriteDispatcher.class);
    private static final int LINKS_AT_ONCE = 32;

    private final Poller poller;
    private final WriteSource writes;
    private final WriteProcedure procedure;
    private final Set<String> busy = ConcurrentHashMap.newKeySet();
    private final ThreadPoolExecutor threads = new ThreadPoolExecutor(
            LINKS_AT_ONCE, LINKS_AT_ONCE, 30, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), Threads.named("write"));

    WriteDispatcher(Poller poller, WriteSource writes, WriteProcedure procedure) {
        this.poller = poller;
        this.writes = writes;
        this.procedure = procedure;

        threads.allowCoreThreadTimeOut(true);
    }

    @Bean
    Loop writeDispatch() {
        return Loop.every("write-dispatch", Duration.ofMillis(200), this::dispatch);
    }

    private void dispatch() {
        for (String link : poller.isIdle() ? List.<String>of() : writes.linksWithWrites()) {
            if (poller.linkPoller(link).isPresent() && busy.add(link)) {
                threads.execute(() -> takeTurn(link));
            }
        }
    }

    private void takeTurn(String link) {
        boolean progressed = false;
        try {
            LinkPoller linkPoller = poller.linkPoller(link).orElse(null);
            Lease lease = poller.lease(link).orElse(null);
            if (linkPoller != null && lease != null) {
                progressed = runNext(link, linkPoller, lease);
            }
        } catch (RuntimeException e) {
            log.warn("Writes on {} will be tried again: {}", link, e.toString());
        } finally {
            if (progressed) {
                threads.execute(() -> takeTurn(link));
            } else {
                busy.remove(link);
            }
        }
    }

    private boolean runNext(String link, LinkPoller linkPoller, Lease lease) {
        boolean progressed = false;
        // Once a point's write has to wait, its later ones wait too, or they would supersede it.
        Set<PointId> waiting = new HashSet<>();
        for (Write write : writes.nextWrites(link)) {
            if (!waiting.contains(write.point())
                    && linkPoller.serves(write.device(), write.revision())
                    && procedure.run(linkPoller, lease, write)) {
                progressed = true;
            } else {
                waiting.add(write.point());
            }
        }
        return progressed;
    }
}
