package dev.sluice.core.database;

import dev.sluice.core.budget.RequestTurn;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Predicate;

/** Lets the requests that arrive during a commit share the next. It has no thread: one of those that wait does the work. */
public final class SharedCommits<T, R> {

    /** {@code mustCommit} completes with false if another has committed it. */
    private record Request<T, R>(T value, CompletableFuture<Boolean> mustCommit, CompletableFuture<R> result) {}

    private static final long LONGEST_REST_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private final Function<List<T>, List<R>> commit;
    private final Predicate<RuntimeException> isRefusal;
    private final List<Request<T, R>> waiting = new ArrayList<>();
    private boolean committing;
    private volatile long nextCommitAt = System.nanoTime();

    /**
     * {@code commit} gives a result for each value, in order.
     *
     * @param isRefusal whether a failure certainly stored nothing, and may be the fault of only some
     */
    public SharedCommits(Function<List<T>, List<R>> commit, Predicate<RuntimeException> isRefusal) {
        this.commit = commit;
        this.isRefusal = isRefusal;
    }

    public R submit(T value) {
        Request<T, R> request = new Request<>(value, new CompletableFuture<>(), new CompletableFuture<>());
        enqueue(request);
        RequestTurn.end();
        List<Request<T, R>> batch = request.mustCommit().join() ? commitWaiting() : List.of();
        try {
            return request.result().join();
        } catch (CompletionException e) {
            if (!(e.getCause() instanceof RuntimeException failure)) {
                throw e;
            }
            if (batch.size() == 1 || !isRefusal.test(failure)) {
                throw failure;
            }
            return commit.apply(List.of(value)).get(0);
        }
    }

    private synchronized void enqueue(Request<T, R> request) {
        waiting.add(request);
        if (!committing) {
            passTurn();
        }
    }

    private synchronized void passTurn() {
        committing = !waiting.isEmpty();
        if (committing) {
            waiting.get(0).mustCommit().complete(true);
        }
    }

    private synchronized List<Request<T, R>> takeWaiting() {
        List<Request<T, R>> batch = List.copyOf(waiting);
        waiting.clear();
        return batch;
    }

    private List<Request<T, R>> commitWaiting() {
        LockSupport.parkNanos(nextCommitAt - System.nanoTime());
        List<Request<T, R>> batch = takeWaiting();
        long started = System.nanoTime();
        try {
            List<R> results = commit.apply(batch.stream().map(Request::value).toList());
            for (int i = 0; i < batch.size(); i++) {
                batch.get(i).result().complete(results.get(i));
            }
        } catch (Throwable e) {
            batch.forEach(request -> request.result().completeExceptionally(e));
        }
        batch.forEach(request -> request.mustCommit().complete(false));
        // Under load, resting for as long as the commit took lets twice as many share the next.
        long now = System.nanoTime();
        nextCommitAt = now + (batch.size() == 1 ? 0 : Math.min(now - started, LONGEST_REST_NANOS));
        passTurn();
        return batch;
    }
}
