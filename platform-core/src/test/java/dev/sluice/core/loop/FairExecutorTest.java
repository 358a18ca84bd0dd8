package dev.sluice.core.loop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.core.access.TenantId;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class FairExecutorTest {

    @Test
    void aTaskWaitsForOneOfAnotherTenantsAndNotForAllThatItHasQueued() {
        var executor = new FairExecutor("fair", 1);
        var mayGo = new CompletableFuture<Void>();
        List<String> ran = new CopyOnWriteArrayList<>();
        for (int i = 0; i < 100; i++) {
            executor.execute(new TenantId(1), () -> {
                mayGo.join();
                ran.add("greedy");
            });
        }
        executor.execute(new TenantId(2), () -> ran.add("modest"));

        mayGo.complete(null);

        await().until(() -> ran.size() == 101);
        assertThat(ran.indexOf("modest")).isEqualTo(1);
    }
}
