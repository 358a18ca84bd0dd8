package dev.sluice.bulk.load;

import dev.sluice.bulk.action.ItemResult;
import dev.sluice.bulk.execution.Ending;
import dev.sluice.bulk.source.SourceFailure;
import dev.sluice.core.problem.Outages;
import dev.sluice.core.problem.Problem;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/**
 * Why a run of a load has ended, and what is to happen next.
 *
 * @param failures attempts at the next page that have failed in a row
 */
record LoadStop(Ending ending, @Nullable String error, Duration rest, int failures) {
    private static final Duration WHEN_TOLD_TO_WAIT = Duration.ofSeconds(10);
    private static final int MOST_DOUBLINGS = 8;
    private static final int MOST_ERROR_CHARS = 1000;

    static LoadStop of(Ending ending, int failures) {
        return new LoadStop(ending, null, Duration.ZERO, failures);
    }

    static LoadStop after(ItemResult result, int failures, int maxAttempts) {
        String error = StringUtils.truncate(String.valueOf(result.error()).replace('\0', ' '), MOST_ERROR_CHARS);
        return switch (result.kind()) {
            case WITHDRAWN -> of(Ending.LOAD_WAITS, failures);
            // The resource's pause holds it for the rest of the time, and an admin can end that.
            case DEFERRED ->
                new LoadStop(
                        Ending.LOAD_WAITS,
                        error,
                        Collections.min(List.of(result.retryAfter().plusSeconds(1), WHEN_TOLD_TO_WAIT)),
                        failures);
            case THROTTLED -> new LoadStop(Ending.LOAD_WAITS, error, WHEN_TOLD_TO_WAIT, failures);
            case FAILED, UNAUTHORIZED -> new LoadStop(Ending.LOAD_FAILED, error, Duration.ZERO, 0);
            default ->
                failures + 1 < maxAttempts
                        ? new LoadStop(
                                Ending.LOAD_WAITS,
                                error,
                                Duration.ofSeconds(1L << Math.min(failures, MOST_DOUBLINGS)),
                                failures + 1)
                        : new LoadStop(Ending.LOAD_FAILED, error, Duration.ZERO, 0);
        };
    }

    /** What an exception means for the load. */
    static ItemResult resultOf(RuntimeException failure) {
        if (failure instanceof SourceFailure ofSource) {
            return ofSource.result();
        }
        if (failure instanceof Problem refusal) {
            return refusal.status() == 429 || refusal.status() >= 500
                    ? ItemResult.throttled("load", refusal.detail())
                    : ItemResult.failed("load", refusal.detail());
        }
        return Outages.dependency(failure).isPresent()
                ? ItemResult.deferred(Duration.ZERO, "load", "one of Sluice's own servers did not answer")
                : ItemResult.retryable("load", "Sluice could not store a page, and its log says why");
    }
}
