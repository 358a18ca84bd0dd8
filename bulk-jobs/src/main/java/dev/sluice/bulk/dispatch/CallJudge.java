package dev.sluice.bulk.dispatch;

import dev.sluice.bulk.SteadyClock;
import dev.sluice.bulk.action.ItemResult;
import dev.sluice.bulk.catalog.Action;
import dev.sluice.bulk.limit.TargetSignals;
import java.util.List;
import java.util.function.DoubleSupplier;

/** Turns an action's results into a verdict, and notes what they say about the target. {@code jitter} is uniform in 0 to 1. */
record CallJudge(RetryPolicy policy, SteadyClock clock, DoubleSupplier jitter) {

    RetryPolicy.Verdict judge(Call call, Action action, List<ItemResult> results) {
        int maxAttempts = action.maxAttempts();
        long now = clock.millis();
        int attempt = call.job.attempts() + 1;
        Outage outage = call.feed.outage;
        outage.record(new Outage.Answered(results, attempt, maxAttempts, call.feed.status.itemsLeft()), now);
        if (call.feed.refusals.record(results, now)) {
            call.feed.status.noteLastingRefusal();
        }
        // No item fails for good while its target is down, whenever its call was claimed.
        boolean probe = call.probe || (outage.isDown() && attempt >= maxAttempts);
        RetryPolicy.Verdict verdict = policy.with(action.retry())
                .judge(call.job, results, new RetryPolicy.Circumstances(maxAttempts, probe, now, jitter.getAsDouble()));
        int stillCalling = call.scope.calling.decrementAndGet();
        TargetSignals signals = call.scope.permits.signals();
        if (verdict.pauseMillis() > 0) {
            signals.askedToPause(verdict.pauseMillis());
        } else if (!Outage.isSign(results)) {
            signals.accepted();
        } else if (results.get(0).kind() == ItemResult.Kind.OVERLOADED && !call.probe) {
            signals.refused(stillCalling);
        }
        return verdict;
    }
}
