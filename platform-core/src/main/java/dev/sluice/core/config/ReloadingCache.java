package dev.sluice.core.config;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A snapshot of some settings. It is replaced whole, and a reload that fails leaves the old one. */
public final class ReloadingCache<T> {
    private static final Logger log = LoggerFactory.getLogger(ReloadingCache.class);
    private static final Duration LONGEST_AGE = Duration.ofSeconds(30);

    /** Leaps whenever the database may have gone back in time, by more than any topic's version can have. */
    private static final String LIFE = "life";

    private record Snapshot<T>(T value, long version, long loadedAt) {}

    private final Set<String> topics;
    private final Supplier<Map<String, Long>> versions;
    private final Supplier<T> loader;
    private final BooleanSupplier databaseIsAway;
    private final List<Consumer<T>> listeners = new CopyOnWriteArrayList<>();
    private final AtomicLong localChanges = new AtomicLong();
    private volatile long localChangesSeen;
    private volatile @Nullable Snapshot<T> snapshot;

    ReloadingCache(
            Set<String> topics,
            Supplier<Map<String, Long>> versions,
            Supplier<T> loader,
            BooleanSupplier databaseIsAway) {
        this.databaseIsAway = databaseIsAway;
        this.topics = Set.copyOf(topics);
        this.versions = versions;
        this.loader = loader;
    }

    /** The settings, with every change that this node committed. Throws only if they have never loaded. */
    public T get() {
        Snapshot<T> current = snapshot;
        if (current == null) {
            return fresh();
        }
        boolean mayBeBehind = localChangesSeen != localChanges.get();
        return mayBeBehind && !databaseIsAway.getAsBoolean() ? catchUp(current) : current.value();
    }

    /** The settings as last loaded, without ever waiting. */
    public Optional<T> ifLoaded() {
        return Optional.ofNullable(snapshot).map(Snapshot::value);
    }

    /** The settings, with every change that any node committed. It costs a query, so it needs PostgreSQL. */
    public T fresh() {
        return refresh(versions.get());
    }

    /** Looks something up, and makes sure of a miss: another node may have made it a moment ago. */
    public <R> Optional<R> find(Function<T, @Nullable R> lookup) {
        R found = lookup.apply(get());
        return Optional.ofNullable(found != null ? found : lookup.apply(fresh()));
    }

    /** {@code listener} runs after each reload, on the reloading thread, so it must be quick. */
    public void onReload(Consumer<T> listener) {
        listeners.add(listener);
    }

    boolean follows(String topic) {
        return topics.contains(topic);
    }

    /** Has the next {@link #get()} look for changes. */
    public void expire() {
        localChanges.incrementAndGet();
    }

    synchronized T refresh(Map<String, Long> known) {
        long version = known.getOrDefault(LIFE, 0L)
                + topics.stream()
                        .mapToLong(topic -> known.getOrDefault(topic, 0L))
                        .sum();
        Snapshot<T> current = snapshot;
        if (current != null
                && current.version() >= version
                && System.nanoTime() - current.loadedAt() < LONGEST_AGE.toNanos()) {
            return current.value();
        }
        T value = loader.get();
        snapshot = new Snapshot<>(value, version, System.nanoTime());
        listeners.forEach(listener -> listener.accept(value));
        return value;
    }

    private T catchUp(Snapshot<T> old) {
        long changes = localChanges.get();
        try {
            return fresh();
        } catch (RuntimeException e) {
            log.warn("Keeping the old {} settings: {}", topics, e.toString());
            return old.value();
        } finally {
            localChangesSeen = changes;
        }
    }
}
