package dev.sluice.core.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.core.access.TenantId;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.web.context.request.async.DeferredResult;

class WaitingLinesTest {

    private static final Duration LONG = Duration.ofHours(1);

    private final WaitingLines<String, String> lines = new WaitingLines<>("looks", "nothing");
    private final Queue<String> offered = new ConcurrentLinkedQueue<>();
    private final AtomicInteger looks = new AtomicInteger();

    @Test
    void aWakeUpCostsOneLookMoreThanThereIsToTakeHoweverManyWait() {
        List<DeferredResult<String>> waiting =
                Stream.generate(() -> join(LONG)).limit(500).toList();
        looks.set(0);

        offered.addAll(List.of("a", "b", "c"));
        lines.wake("line");
        await().until(() -> looks.get() >= 4);
        lines.close();

        await().until(() -> waiting.stream().allMatch(DeferredResult::hasResult));
        assertThat(waiting.subList(0, 4)).map(DeferredResult::getResult).containsExactly("a", "b", "c", "nothing");
        assertThat(looks).hasValue(4);
    }

    @Test
    void aWaitEndsWithNothingAndLeavesNoLine() {
        DeferredResult<String> result = join(Duration.ofMillis(20));

        await().until(() -> lines.keys().isEmpty());
        assertThat(result.getResult()).isEqualTo("nothing");
    }

    @Test
    void aWakeUpDuringALookIsNotLost() {
        DeferredResult<String> result = lines.join(new TenantId(1), "line", LONG, () -> {
            WaitingLines.Look<String> look = look();
            offered.add("late");
            lines.wake("line");
            return look;
        });

        await().until(() -> "late".equals(result.getResult()));
    }

    private DeferredResult<String> join(Duration wait) {
        return lines.join(new TenantId(1), "line", wait, this::look);
    }

    private WaitingLines.Look<String> look() {
        String taken = offered.poll();
        looks.incrementAndGet();
        return taken == null ? new WaitingLines.Look<>("nothing", LONG) : new WaitingLines.Look<>(taken, null);
    }
}
