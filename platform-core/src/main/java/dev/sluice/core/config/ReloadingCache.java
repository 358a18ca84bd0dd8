package dev.sluice.core.config;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Some settings in memory. A reload that fails leaves the old ones, and is tried again. */
public final class ReloadingCache<T> {
    private static final Logger log = LoggerFactory.getLogger(ReloadingCache.class);
    private static final Duration LONGEST_AGE = Duration.ofSeconds(30);

    private record Snapshot<T>(T value, Versions versions, long loadedAt) {}

    private final Set<String> topics;
    private final SettingsReader reader;
    private final BiFunction<JdbcClient, Changes, T> loader;
    private final BooleanSupplier databaseIsAway;
    private final List<Consumer<T>> listeners = new CopyOnWriteArrayList<>();
    private final AtomicLong localChanges = new AtomicLong();
    private volatile long localChangesSeen;
    private volatile @Nullable Snapshot<T> snapshot;

    ReloadingCache(
            Set<String> topics,
            SettingsReader reader,
            BiFunction<JdbcClient, Changes, T> loader,
            BooleanSupplier databaseIsAway) {
        this.databaseIsAway = databaseIsAway;
        this.topics = Set.copyOf(topics);
        this.reader = reader;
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
        return refresh(reader.versions());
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

    T refresh(Versions known) {
        Snapshot<T> current = snapshot;
        return current != null && isUpToDate(current, known) ? current.value() : reload(known);
    }

    private synchronized T reload(Versions known) {
        Snapshot<T> current = snapshot;
        if (current != null && isUpToDate(current, known)) {
            return current.value();
        }
        Snapshot<T> next = reader.atOneMoment(jdbc -> {
            Versions present = Versions.read(jdbc);
            T value = loader.apply(jdbc, new Changes(jdbc, current == null ? null : current.versions(), present));
            return new Snapshot<>(value, present, System.nanoTime());
        });
        snapshot = next;
        listeners.forEach(listener -> listener.accept(next.value()));
        return next.value();
    }

    private boolean isUpToDate(Snapshot<T> loaded, Versions known) {
        return loaded.versions().sum(topics) >= known.sum(topics)
                && System.nanoTime() - loaded.loadedAt() < LONGEST_AGE.toNanos();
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
