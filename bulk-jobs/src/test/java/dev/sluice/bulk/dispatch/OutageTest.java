package dev.sluice.bulk.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.bulk.action.ItemResult;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OutageTest {

    private static final List<ItemResult> REFUSED = List.of(ItemResult.unavailable("http-502", "bad gateway"));
    private static final List<ItemResult> UNREACHABLE = List.of(ItemResult.unreachable("unreachable", "no connection"));
    private static final List<ItemResult> ACCEPTED = List.of(ItemResult.succeeded());

    private final Outage large = new Outage(1000, Duration.ofMinutes(1));

    @Test
    void tenFirstAttemptsInARowMeanDownAndOneAnswerMeansUp() {
        assertThat(downAfter(large, 9, REFUSED, true)).isFalse();
        assertThat(downAfter(large, 1, REFUSED, true)).isTrue();
        assertThat(downAfter(large, 1, ACCEPTED, true)).isFalse();
        assertThat(downAfter(large, 10, REFUSED, true)).isTrue();
    }

    @Test
    void badItemsThatKeepFailingAreNoOutage() {
        assertThat(downAfter(large, 100, REFUSED, false)).isFalse();
        assertThat(downAfter(large, 100, List.of(ItemResult.retryable("device", "offline")), true))
                .isFalse();
    }

    @Test
    void aMiddlingGroupWaitsOnlyForATargetThatCannotBeReached() {
        assertThat(downAfter(new Outage(100, Duration.ofMinutes(1)), 100, REFUSED, true))
                .isFalse();
        assertThat(downAfter(new Outage(100, Duration.ofMinutes(1)), 10, UNREACHABLE, true))
                .isTrue();
    }

    @Test
    void aTargetThatRefusesEveryItemOnceIsNotTakenForDownTwice() {
        downAfter(large, 10, REFUSED, true);
        downAfter(large, 5, ACCEPTED, false);

        assertThat(downAfter(large, 100, REFUSED, true)).isFalse();
    }

    @Test
    void patienceEndsAtTheDeadline() {
        downAfter(large, 10, REFUSED, true);
        large.record(REFUSED, true, 1000, 60_000);

        assertThat(downAfter(large, 100, REFUSED, true)).isFalse();
    }

    @Test
    void theLastFewItemsOfALargeGroupSpendTheirAttempts() {
        downAfter(large, 10, REFUSED, true);

        large.record(REFUSED, false, 10, 1000);

        assertThat(large.isDown()).isFalse();
    }

    private boolean downAfter(Outage outage, int calls, List<ItemResult> results, boolean firstAttempt) {
        IntStream.range(0, calls)
                .forEach(call -> outage.record(results, firstAttempt, outage.equals(large) ? 1000 : 100, 0));
        return outage.isDown();
    }
}
