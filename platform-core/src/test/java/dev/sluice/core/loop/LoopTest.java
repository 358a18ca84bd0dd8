package dev.sluice.core.loop;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class LoopTest {

    @Test
    void aMissingClassDoesNotEndIt() {
        AtomicInteger passes = new AtomicInteger();
        Loop loop = Loop.every("plug-in", Duration.ofHours(1), () -> {
            if (passes.incrementAndGet() == 1) {
                throw new NoClassDefFoundError("gone");
            }
        });

        loop.start();

        await().atMost(Duration.ofMinutes(1)).until(() -> passes.get() == 2);
        loop.stop();
    }
}
