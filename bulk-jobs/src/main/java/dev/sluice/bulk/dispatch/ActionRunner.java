package dev.sluice.bulk.dispatch;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.bulk.BulkSettings;
import dev.sluice.bulk.SteadyClock;
import dev.sluice.bulk.action.ItemResult;
import dev.sluice.bulk.catalog.Action;
import dev.sluice.bulk.catalog.Actions;
import dev.sluice.bulk.credentials.SignInException;
import dev.sluice.bulk.http.NonBlocking;
import dev.sluice.bulk.http.OnDemand;
import dev.sluice.bulk.http.RedactedResults;
import dev.sluice.bulk.item.Job;
import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.Durations;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Has an action attempt a job, and passes on a verdict whatever the action does. */
@Component
@ConditionalOnRole(Role.WORKER)
class ActionRunner {

    private static final Logger log = LoggerFactory.getLogger(ActionRunner.class);

    /** Lets an action that keeps its own deadline report it in its own words. */
    private static final Duration GRACE = Duration.ofMillis(500);

    private final Actions actions;
    private final CallJudge judge;
    private final MeterRegistry meters;
    private final CallSpans spans;
    private final Map<String, Timer> timers = new ConcurrentHashMap<>();

    ActionRunner(Actions actions, BulkSettings settings, MeterRegistry meters, CallSpans spans) {
        this.spans = spans;
        this.actions = actions;
        this.judge = new CallJudge(
                new RetryPolicy(settings.firstRetryDelay(), settings.maxRetryDelay(), settings.retryAfterDeadline()),
                SteadyClock.SYSTEM,
                () -> ThreadLocalRandom.current().nextDouble());
        this.meters = meters;
    }

    /**
     * Starts the call on an event loop, or returns false if its action needs a thread. {@code answered} runs once, and then
     * {@code whenFree}.
     */
    boolean startOnLoop(Call call, BiConsumer<Call, RetryPolicy.Verdict> answered, Runnable whenFree) {
        Action action = actions.latest(call.feed.action);
        if (!(action.handler() instanceof NonBlocking handler)) {
            return false;
        }
        Executor loop = handler.loop();
        loop.execute(() -> {
            var answer = new CompletableFuture<List<ItemResult>>();
            var unused = judged(call, action, answer, answered)
                    .whenCompleteAsync((results, failure) -> whenFree.run(), loop);
            call.onTimeout = () -> answer.completeExceptionally(new TimeoutException());
            perform(call, action, answer);
        });
        return true;
    }

    /** Returns when the worker is free. {@code answered} runs once, on whichever thread ends the call. */
    void run(Call call, BiConsumer<Call, RetryPolicy.Verdict> answered) {
        Action action = actions.latest(call.feed.action);
        var answer = new CompletableFuture<List<ItemResult>>();
        var unused = judged(call, action, answer, answered);
        Thread worker = Thread.currentThread();
        call.onTimeout = () -> {
            answer.completeExceptionally(new TimeoutException());
            worker.interrupt();
        };
        perform(call, action, answer);
        if (!answer.isDone() && !(action.handler() instanceof OnDemand)) {
            answer.orTimeout(call.askedAtNanos + call.timeoutNanos - SteadyClock.SYSTEM.nanos(), TimeUnit.NANOSECONDS);
        }
    }

    /** Starts the call's clock, and passes on a verdict once {@code answer} is there. */
    private CompletableFuture<?> judged(
            Call call,
            Action action,
            CompletableFuture<List<ItemResult>> answer,
            BiConsumer<Call, RetryPolicy.Verdict> answered) {
        call.askedAtNanos = SteadyClock.SYSTEM.nanos();
        call.timeoutNanos = action.timeout().plus(GRACE).toNanos();
        return answer.whenComplete((results, failure) -> {
            timers.computeIfAbsent(action.name(), name -> meters.timer("sluice.bulk.calls", "action", name))
                    .record(SteadyClock.SYSTEM.nanos() - call.askedAtNanos, TimeUnit.NANOSECONDS);
            List<ItemResult> all = failure == null
                    ? results
                    : Collections.nCopies(call.job.entries().size(), explain(action, failure));
            answered.accept(
                    call,
                    judge.judge(
                            call,
                            action,
                            RedactedResults.of(
                                    withoutCredentials(all, action, call),
                                    action.secrets().redactor())));
        });
    }

    private void perform(Call call, Action action, CompletableFuture<List<ItemResult>> answer) {
        Instant expiresAt = call.feed.group.expiresAt();
        if (expiresAt != null && InstallationTime.now().isAfter(expiresAt)) {
            answer.complete(Collections.nCopies(
                    call.job.entries().size(),
                    ItemResult.failed(
                            "expired", "the group expired at " + expiresAt + ", before this item had succeeded")));
            return;
        }
        if (!call.feed.group.isInWindowAt(InstallationTime.now())) {
            // The window has closed since the partition last looked.
            call.feed.status.endAllowance();
            answer.complete(Collections.nCopies(call.job.entries().size(), ItemResult.withdrawn()));
            return;
        }
        String account = call.feed.group.account();
        if (account != null
                && action.secrets().connection() != null
                && !account.equals(action.accountNameOf(call.feed.tenant()))) {
            answer.complete(Collections.nCopies(
                    call.job.entries().size(),
                    ItemResult.unauthorized(
                            "account-changed",
                            "the credentials are now for another account than the group began with")));
            return;
        }
        try {
            String parentSpan = spans.start(call.feed.group, call.job, answer);
            action.handler()
                    .perform(new JobCall(call.feed.group, action, call.job, parentSpan, () -> call.countCall(true)))
                    .thenApply(results -> oneForEachItem(results, call.job))
                    .whenComplete((results, failure) -> {
                        if (failure == null) {
                            answer.complete(results);
                        } else {
                            answer.completeExceptionally(failure);
                        }
                    });
        } catch (Throwable failure) {
            // Also a missing class or a stack overflow in a user's action: the job must not go unanswered.
            answer.completeExceptionally(failure);
        }
    }

    private static List<ItemResult> withoutCredentials(List<ItemResult> results, Action action, Call call) {
        try {
            return action.connection()
                    .map(connection -> connection.accountOf(call.feed.tenant()).redact(results))
                    .orElse(results);
        } catch (SignInException none) {
            return results;
        }
    }

    private static List<ItemResult> oneForEachItem(List<ItemResult> results, Job job) {
        if (results.size() != job.entries().size()) {
            throw new IllegalStateException("The action gave " + results.size() + " results for "
                    + job.entries().size() + " items");
        }

        return List.copyOf(results);
    }

    private static ItemResult explain(Action action, Throwable failure) {
        Throwable cause =
                failure instanceof CompletionException ? requireNonNullElse(failure.getCause(), failure) : failure;
        if (cause instanceof SignInException refusal) {
            return refusal.result();
        }
        if (cause instanceof TimeoutException) {
            return ItemResult.retryable("timeout", "no result within " + Durations.format(action.timeout()));
        }
        if (log.isDebugEnabled()) {
            StringWriter trace = new StringWriter();
            cause.printStackTrace(new PrintWriter(trace));
            log.debug(
                    "The action {} threw {}",
                    action.name(),
                    action.secrets().redactor().text(trace.toString()));
        }
        return ItemResult.retryable("action-error", cause.toString());
    }
}
