package dev.sluice.core.clock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.core.loop.Loop;
import org.junit.jupiter.api.Test;

class FreezesTest {

    @Test
    void whatStartsRightAfterAFreezeIsNotBlamedForIt() {
        var freezes = new Freezes();
        Loop watch = freezes.freezeWatch();
        long before = freezes.now();
        long after;
        try {
            // Holding its lock stops the watch as a freeze does, and lets this thread be the first to go on.
            synchronized (freezes) {
                watch.start();
                await().until(() -> freezes.any(before));
                after = freezes.now();
                assertThat(freezes.any(after)).isFalse();
            }
        } finally {
            watch.stop();
        }

        assertThat(freezes.any(before)).isTrue();
        assertThat(freezes.any(after)).isFalse();
    }
}
