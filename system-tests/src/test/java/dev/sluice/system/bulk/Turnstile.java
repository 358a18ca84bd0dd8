package dev.sluice.system.bulk;

import dev.sluice.testing.HttpTarget;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/** A target's behaviour that holds every call until the test lets it pass, and notes how many were open at once. */
final class Turnstile implements HttpTarget.Behaviour {

    private final Semaphore passes = new Semaphore(0, true);
    private final AtomicInteger open = new AtomicInteger();
    private final AtomicInteger peak = new AtomicInteger();

    @Override
    public HttpTarget.Answer answer(HttpTarget.Call call) throws InterruptedException {
        peak.accumulateAndGet(open.incrementAndGet(), Math::max);
        passes.acquire();
        open.decrementAndGet();
        return HttpTarget.Answer.of(200);
    }

    static HttpTarget.Behaviour taking(int millis) {
        return call -> {
            Thread.sleep(millis);
            return HttpTarget.Answer.of(200);
        };
    }

    void awaitOpen(int calls) {
        Bulk.eventually(() -> open.get() >= calls);
    }

    void letAllPass() {
        passes.release(1 << 24);
    }

    int peak() {
        return peak.get();
    }
}
