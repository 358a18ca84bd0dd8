package dev.sluice.bulk.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.bulk.action.ItemResult;
import dev.sluice.bulk.catalog.Retry;
import dev.sluice.bulk.item.ItemStatus;
import dev.sluice.bulk.item.Job;
import dev.sluice.bulk.item.Outcome;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.DoubleRange;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.StringNode;

class RetryPolicyTest {

    private static final long NOW = 1_000_000_000;
    private static final RetryPolicy POLICY =
            new RetryPolicy(Duration.ofSeconds(1), Duration.ofMinutes(5), Duration.ofHours(1));
    private static final ItemResult BUSY = ItemResult.overloaded("http-503", "busy");
    private static final ItemResult LATER = ItemResult.deferred(Duration.ofSeconds(7), "http-429", "later");

    @Property(tries = 200, seed = "2")
    void backOffDoublesUpToItsCeiling(
            @ForAll @IntRange(min = 1, max = 100) int spent, @ForAll @DoubleRange(max = 1) double jitter) {
        long ceiling = spent > 9 ? 300_000 : 1000L << (spent - 1);

        assertThat(POLICY.backOffMillis(spent, jitter)).isBetween(ceiling / 2, ceiling);
    }

    @Test
    void jitterSpreadsRetries() {
        assertThat(List.of(POLICY.backOffMillis(3, 0), POLICY.backOffMillis(3, 1)))
                .containsExactly(2000L, 4000L);
    }

    @Test
    void onlyTheRetryableItemsOfABatchGoRoundAgain() {
        RetryPolicy.Verdict verdict =
                judge(0, 0, false, ItemResult.succeeded(), BUSY, ItemResult.failed("no", "never"));

        assertThat(verdict.outcomes())
                .extracting(Outcome::status)
                .containsExactly(ItemStatus.SUCCEEDED, ItemStatus.PENDING, ItemStatus.FAILED);
        assertThat(verdict.retry()).isEqualTo(new Job(0, 2, 1, NOW + 1000, 0, List.of(new Job.Entry(1, "{}"))));
    }

    @Test
    void aFailedBatchKeepsItsReplyOnce() {
        ItemResult refusal = BUSY.withResponse(StringNode.valueOf("a long page"));

        assertThat(judge(0, 0, false, refusal, refusal).outcomes())
                .extracting(Outcome::response)
                .containsExactly("\"a long page\"", null);
    }

    @Test
    void theLastAttemptFailsTheItem() {
        assertThat(judge(2, 0, false, BUSY).outcomes())
                .containsExactly(new Outcome(0, ItemStatus.FAILED, 3, "http-503", "busy", null, 0, 0));
    }

    @Test
    void retryAfterSpendsNoAttemptUntilItsDeadline() {
        RetryPolicy.Verdict early = judge(2, 0, false, LATER);
        RetryPolicy.Verdict late = judge(2, NOW - 3_600_000, false, LATER);

        assertThat(early.pauseMillis()).isEqualTo(7000);
        assertThat(early.outcomes())
                .containsExactly(new Outcome(0, ItemStatus.PENDING, 2, "http-429", "later", null, NOW + 1000, NOW));
        assertThat(late.outcomes()).extracting(Outcome::status).containsExactly(ItemStatus.FAILED);
    }

    @Test
    void aPauseIsNeitherZeroNorEndless() {
        assertThat(judge(0, 0, false, ItemResult.deferred(Duration.ZERO, "c", "e"))
                        .pauseMillis())
                .isEqualTo(100);
        assertThat(judge(0, 0, false, ItemResult.deferred(Duration.ofDays(9999), "c", "e"))
                        .pauseMillis())
                .isEqualTo(3_600_000);
    }

    @Test
    void anActionsOwnDelaysReplaceTheSettings() {
        assertThat(POLICY.with(new Retry(Duration.ofSeconds(10), Duration.ofSeconds(15)))
                        .backOffMillis(1, 1))
                .isEqualTo(10_000);
        assertThat(POLICY.with(new Retry(Duration.ofSeconds(10), Duration.ofSeconds(15)))
                        .backOffMillis(2, 1))
                .isEqualTo(15_000);
        assertThat(POLICY.with(new Retry(Duration.ofHours(1), null)).backOffMillis(3, 1))
                .isEqualTo(3_600_000);
    }

    @Test
    void refusedCredentialsSpendNoAttempt() {
        assertThat(judge(2, 0, false, ItemResult.unauthorized("c", "e")).retry().attempts())
                .isEqualTo(2);
    }

    @Test
    void aFailedProbeSpendsNoAttempt() {
        assertThat(judge(2, 0, true, BUSY).retry().attempts()).isEqualTo(2);
    }

    @Test
    void whatIsStoredIsShortAndHoldsNoNul() {
        ItemResult result =
                ItemResult.failed("a\0b", "e".repeat(5000)).withResponse(StringNode.valueOf("r".repeat(5000)));

        Outcome outcome = judge(0, 0, false, result).outcomes().get(0);

        assertThat(outcome.errorCode()).isEqualTo("a\uFFFDb");
        assertThat(outcome.error()).isEqualTo("e".repeat(1000) + "…");
        assertThat(outcome.response()).isEqualTo('"' + "r".repeat(4096) + "…\"");
    }

    private static RetryPolicy.Verdict judge(int spent, long deferredSince, boolean probe, ItemResult... results) {
        List<Job.Entry> entries = IntStream.range(0, results.length)
                .mapToObj(index -> new Job.Entry(index, "{}"))
                .toList();
        return POLICY.judge(
                new Job(0, results.length - 1, spent, 0, deferredSince, entries),
                List.of(results),
                new RetryPolicy.Circumstances(3, probe, NOW, 1));
    }
}
