package dev.sluice.bulk.dispatch;

import dev.sluice.bulk.action.ItemResult;
import dev.sluice.bulk.item.ItemStatus;
import dev.sluice.bulk.item.Job;
import dev.sluice.bulk.item.Outcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.StringNode;

/** Turns the results of a call into outcomes, and into the job that is left to attempt again. */
record RetryPolicy(Duration firstDelay, Duration maxDelay, Duration retryAfterDeadline) {

    /** {@code pauseMillis} is how long the whole resource must wait. */
    record Verdict(List<Outcome> outcomes, @Nullable Job retry, long pauseMillis) {}

    /** What varies from one call to the next. {@code jitter} is uniform in 0 to 1. */
    record Circumstances(int maxAttempts, boolean probe, long now, double jitter) {}

    static final int MAX_ERROR_CHARS = 1000;
    static final int MAX_RESPONSE_CHARS = 4096;

    /** Retry-After: 0 spends no attempt either, so it must not make a busy loop. */
    private static final Duration SHORTEST_PAUSE = Duration.ofMillis(100);

    Verdict judge(Job job, List<ItemResult> results, Circumstances call) {
        long pause = pauseAskedFor(results);
        long deferredSince = job.deferredSince() == 0 && pause > 0 ? call.now() : job.deferredSince();
        boolean deferred = pause > 0 && call.now() - deferredSince < retryAfterDeadline.toMillis();
        boolean free = deferred || (call.probe() && Outage.isSign(results));
        int spent = job.attempts() + 1;
        int carried = free ? job.attempts() : spent;
        long dueAt = call.now() + (deferred ? pause : Math.max(pause, backOffMillis(spent, call.jitter())));

        List<Outcome> outcomes = new ArrayList<>(results.size());
        List<Job.Entry> again = new ArrayList<>();
        for (int i = 0; i < results.size(); i++) {
            ItemResult result = results.get(i);
            Job.Entry entry = job.entries().get(i);
            ItemStatus status = switch (result.kind()) {
                case SUCCEEDED -> ItemStatus.SUCCEEDED;
                case FAILED -> ItemStatus.FAILED;
                default -> free || spent < call.maxAttempts() ? ItemStatus.PENDING : ItemStatus.FAILED;
            };
            boolean pending = status == ItemStatus.PENDING;
            if (pending) {
                again.add(entry);
            }
            outcomes.add(new Outcome(
                    entry.index(),
                    status,
                    pending ? carried : spent,
                    storable(result.errorCode()),
                    storable(result.error()),
                    // A copy of a batch's reply for each of its items could fill the heap.
                    i > 0 && result.equals(results.get(0)) && result.kind() != ItemResult.Kind.SUCCEEDED
                            ? null
                            : storable(result.response()),
                    pending ? dueAt : 0,
                    pending ? deferredSince : 0));
        }
        Job retry = again.isEmpty() ? null : new Job(job.first(), job.last(), carried, dueAt, deferredSince, again);
        return new Verdict(outcomes, retry, pause);
    }

    /** From half to all of a ceiling that doubles with each attempt. */
    long backOffMillis(int spent, double jitter) {
        double ceiling = Math.min(Math.scalb((double) firstDelay.toMillis(), spent - 1), (double) maxDelay.toMillis());
        return Math.round(ceiling * (1 + jitter) / 2);
    }

    private long pauseAskedFor(List<ItemResult> results) {
        long pause = 0;
        for (ItemResult result : results) {
            if (result.kind() == ItemResult.Kind.DEFERRED) {
                long asked = Collections.min(List.of(result.retryAfter(), retryAfterDeadline))
                        .toMillis();
                pause = Math.max(pause, Math.max(asked, SHORTEST_PAUSE.toMillis()));
            }
        }
        return pause;
    }

    /** PostgreSQL's text can't hold NUL, and one such outcome would block a whole commit. */
    private static @Nullable String storable(@Nullable String text) {
        return text == null ? null : cut(text, MAX_ERROR_CHARS).replace('\0', '\uFFFD');
    }

    private static @Nullable String storable(@Nullable JsonNode response) {
        if (response == null || response.isMissingNode()) {
            return null;
        }
        String json;
        try {
            json = response.toString();
        } catch (RuntimeException e) {
            json = StringNode.valueOf("The response can't be written as JSON: " + e)
                    .toString();
        }
        return json.length() <= MAX_RESPONSE_CHARS
                ? json
                : StringNode.valueOf(cut(response.isString() ? response.asString() : json, MAX_RESPONSE_CHARS))
                        .toString();
    }

    private static String cut(String text, int max) {
        return text.length() <= max
                ? text
                : text.substring(0, Character.isHighSurrogate(text.charAt(max - 1)) ? max - 1 : max) + "…";
    }
}
