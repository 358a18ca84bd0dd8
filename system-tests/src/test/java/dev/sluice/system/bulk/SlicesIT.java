package dev.sluice.system.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.HttpTarget;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class SlicesIT {
    @AutoClose
    private final HttpTarget target = new HttpTarget();

    private final Bulk bulk = Bulk.to(target, Map.of("timeout", "5m"));

    @Test
    void aLargeGroupRunsOnEveryPartitionAndEachItemIsInOneSlice() {
        Turnstile turnstile = new Turnstile();
        target.behave(turnstile);
        int partitions = bulk.customer()
                .admin()
                .get("/admin/partitioning")
                .json()
                .get("count")
                .asInt();
        Group group = bulk.submit(5000);

        Bulk.eventually(() -> group.slices().stream()
                        .map(slice -> slice.get("name").asString().split(":")[1])
                        .distinct()
                        .count()
                == partitions);
        turnstile.letAllPass();

        group.awaitAllSucceeded();
        assertThat(partitions).isGreaterThan(1);
        assertThat(target.calls()).hasSize(5000);
        assertThat(group.settledExecutions()).containsExactly("COMPLETED");
        assertThat(group.slices().stream()
                        .flatMapToInt(SlicesIT::indexes)
                        .sorted()
                        .toArray())
                .isEqualTo(IntStream.range(0, 5000).toArray());
        group.assertExecutionsAddUp();
    }

    @Test
    void aSmallGroupThatTakesAWhileShowsItsRunningStep() {
        Turnstile turnstile = new Turnstile();
        target.behave(
                call -> call.json().get("index").asInt() == 0 ? turnstile.answer(call) : HttpTarget.Answer.of(200));
        Group group = bulk.submit(5);

        Bulk.eventually(() -> group.count("succeeded") == 4 && !group.slices().isEmpty());

        assertThat(group.slices().get(0).get("status").asString()).isEqualTo("STARTED");
        group.assertExecutionsAddUp();
        turnstile.letAllPass();
        group.awaitAllSucceeded();
        assertThat(group.settledExecutions()).containsExactly("COMPLETED");
        group.assertExecutionsAddUp();
    }

    @Test
    void oneItemGroupsFromManySendersEachRunOnceAndLeaveAnExecution() throws InterruptedException, ExecutionException {
        ExecutorService senders = Executors.newFixedThreadPool(48);
        try {
            for (Future<Group> submission :
                    senders.invokeAll(Collections.<Callable<Group>>nCopies(400, () -> bulk.submit(1)))) {
                Group group = submission.get();
                group.awaitAllSucceeded();
                assertThat(group.exitCodes()).containsExactly("COMPLETED");
            }
        } finally {
            senders.shutdownNow();
        }

        assertThat(target.calls().stream().map(HttpTarget.Call::id))
                .hasSize(400)
                .doesNotHaveDuplicates();
    }

    private static IntStream indexes(JsonNode slice) {
        String[] words = slice.get("name").asString().split("-");
        return IntStream.rangeClosed(
                Integer.parseInt(words[words.length - 2]), Integer.parseInt(words[words.length - 1]));
    }
}
