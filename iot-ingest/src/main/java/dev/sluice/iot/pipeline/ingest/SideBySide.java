package dev.sluice.iot.pipeline.ingest;

import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Function;

/** Makes calls to Redis at the same time, so that one sync of its log serves them all. */
public final class SideBySide {
    private SideBySide() {}

    /** Even after a failure it waits for each call. */
    public static <T, R> List<R> map(Executor threads, Collection<T> all, Function<T, R> call) {
        Executor executor = all.size() > 1 ? threads : Runnable::run;
        List<CompletableFuture<R>> calls = all.stream()
                .map(one -> CompletableFuture.supplyAsync(() -> call.apply(one), executor))
                .toList();
        try {
            CompletableFuture.allOf(calls.toArray(CompletableFuture[]::new)).join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
        return calls.stream().map(CompletableFuture::join).toList();
    }
}
