package dev.sluice.core.stream;

import dev.sluice.core.access.Caller;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.MediaType;
import org.springframework.http.server.ServerHttpResponse;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;

/**
 * One client's events. Producers only {@link #signal()}; a thread of the stream's own then asks the source for what is
 * new and writes it. While a slow client holds that thread, the source can merge what piles up.
 */
public final class EventStream {
    private static final Logger log = LoggerFactory.getLogger(EventStream.class);

    /** Gives the next event's data, or null when there is nothing new. Calls never overlap. */
    @FunctionalInterface
    public interface Source {
        @Nullable
        Object poll();
    }

    private final SseEmitter emitter = new SseEmitter(0L) {
        @Override
        protected void extendResponse(ServerHttpResponse reply) {
            super.extendResponse(reply);
            // nginx otherwise holds events back until its buffer is full.
            reply.getHeaders().set("X-Accel-Buffering", "no");
        }
    };

    private final Caller caller;
    private final Source source;
    private final Executor writers;
    private final AtomicInteger signals = new AtomicInteger();
    private final CompletableFuture<Boolean> closed = new CompletableFuture<>();
    private volatile boolean pingDue;
    private volatile boolean finishing;

    EventStream(Caller caller, Source source, Executor writers) {
        this.caller = caller;
        this.source = source;
        this.writers = writers;
        emitter.onCompletion(() -> closed.complete(true));
        emitter.onError(failure -> closed.complete(true));
    }

    /** What the controller returns. */
    public SseEmitter emitter() {
        return emitter;
    }

    /** Runs {@code cleanUp} once, however the stream ends. */
    public void onClose(Runnable cleanUp) {
        var unused = closed.thenRun(cleanUp);
    }

    /** Says that the source has something new. It never blocks. */
    public void signal() {
        if (signals.getAndIncrement() == 0) {
            writers.execute(this::write);
        }
    }

    /** Ends the stream once the source has nothing more. It never blocks. */
    public void finish() {
        finishing = true;
        signal();
    }

    void ping() {
        pingDue = true;
        signal();
    }

    private void write() {
        try {
            int seen;
            do {
                seen = signals.get();
                if (!writeWhatIsNew()) {
                    end();
                    return;
                }
            } while (signals.addAndGet(-seen) > 0);
        } catch (IOException | RuntimeException e) {
            log.debug("An event stream ended", e);
            end();
        }
    }

    private boolean writeWhatIsNew() throws IOException {
        if (pingDue) {
            pingDue = false;
            emitter.send(SseEmitter.event().comment(""));
        }
        while (!closed.isDone() && caller.isActive()) {
            boolean last = finishing;
            Object data = source.poll();
            if (data == null) {
                return !last;
            }
            emitter.send(data, MediaType.APPLICATION_JSON);
        }
        return false;
    }

    private void end() {
        if (closed.complete(true)) {
            emitter.complete();
        }
    }
}
