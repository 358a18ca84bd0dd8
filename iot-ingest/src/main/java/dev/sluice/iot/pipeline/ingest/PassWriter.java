package dev.sluice.iot.pipeline.ingest;

import dev.sluice.core.lease.Lease;
import dev.sluice.core.loop.Loop;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gives one pass at a time to history, the mirror and the archive. One that fails is tried again, and holds up no other. */
final class PassWriter {

    /** A pass, and the stores that have yet to take it. */
    record Write(Pass pass, List<Consumer<Pass>> rest) {

        boolean isDone() {
            return rest.isEmpty();
        }
    }

    private static final Duration UNTIL_WOKEN = Duration.ofMinutes(1);

    private final Lease lease;
    private final List<Consumer<Pass>> stores;
    private final Loop loop;
    private final AtomicReference<@Nullable Write> present = new AtomicReference<>();
    private Runnable onDone = () -> {};

    PassWriter(OwnedShard owned, List<ValueStore> stores) {
        this.lease = owned.lease();
        this.stores =
                stores.stream().map(store -> store.open(owned.shard(), lease)).toList();
        this.loop = new Loop("writer-" + owned.shard().index(), this::write);
    }

    /** {@code listener} hears of each write that is done. */
    Loop loop(Runnable listener) {
        onDone = listener;
        return loop;
    }

    /** It takes the place of one that is not done. */
    Write start(Pass pass) {
        var write = new Write(pass, new CopyOnWriteArrayList<>(stores));
        present.set(write);
        loop.wake();
        return write;
    }

    private Duration write() {
        Write write = present.get();
        if (write != null && lease.isCurrent()) {
            Loop.forEach(write.rest(), store -> {
                store.accept(write.pass());
                write.rest().remove(store);
            });
            present.compareAndSet(write, null);
            onDone.run();
        }
        return write == null ? UNTIL_WOKEN : Duration.ofMillis(250);
    }
}
