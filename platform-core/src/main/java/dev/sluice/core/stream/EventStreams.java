package dev.sluice.core.stream;

import dev.sluice.core.access.Caller;
import dev.sluice.core.budget.Allowance;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.loop.Threads;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/** Opens event streams up to a limit, keeps them alive through proxies, and ends them when the node stops. */
@Component
public class EventStreams {
    private final Allowance places = Allowance.ofConnections("event streams");
    private final Set<EventStream> open = ConcurrentHashMap.newKeySet();
    private final ExecutorService writers = Executors.newCachedThreadPool(Threads.named("events"));

    public EventStreams(MeterRegistry meters) {
        meters.gauge("sluice.event.streams", open, Set::size);
    }

    /** Nothing is polled until the first {@link EventStream#signal()} or keep-alive. */
    public EventStream open(Caller caller, EventStream.Source source) {
        Runnable release = places.takeOne(caller.account())::close;
        EventStream stream = new EventStream(caller, source, writers);
        open.add(stream);
        stream.onClose(() -> open.remove(stream));
        stream.onClose(release);
        return stream;
    }

    @Bean
    Loop eventStreamPings() {
        return Loop.every("event-pings", Duration.ofSeconds(10), () -> open.forEach(EventStream::ping));
    }

    @EventListener(ContextClosedEvent.class)
    void finishAll() {
        open.forEach(EventStream::finish);
    }
}
