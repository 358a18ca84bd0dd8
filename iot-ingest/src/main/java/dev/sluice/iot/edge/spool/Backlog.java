package dev.sluice.iot.edge.spool;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.h2.mvstore.MVStoreException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Packed values that wait on disk, under rising keys. Whatever it cannot keep is counted and logged. */
public final class Backlog implements AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(Backlog.class);

    private static final long WARN_EVERY = TimeUnit.MINUTES.toNanos(1);

    private final Path file;
    private final long capacity;
    private final ToIntFunction<byte[]> valuesIn;
    private final Counter dropped;
    private volatile Spool spool;
    private long warnedAt = System.nanoTime() - WARN_EVERY;

    public Backlog(Path file, long capacity, ToIntFunction<byte[]> count, MeterRegistry registry) {
        this.valuesIn = entry ->
                decode(List.of(entry), count::applyAsInt).stream().findAny().orElse(0);
        this.file = file;
        this.capacity = capacity;
        this.dropped = registry.counter("sluice.spool.dropped");
        this.spool = Spool.open(file, capacity, valuesIn);
        Gauge.builder("sluice.spool.size", () -> spool.bytes())
                .baseUnit("bytes")
                .register(registry);
    }

    public boolean isEmpty() {
        return spool.bytes() == 0;
    }

    public long values() {
        return spool.values();
    }

    /** Since this process began. */
    public long dropped() {
        return (long) dropped.count();
    }

    /** Throws if the disk doesn't take them. */
    public void add(List<byte[]> entries) {
        if (!entries.isEmpty()) {
            count(working().add(entries), "The spool is full");
        }
    }

    /** For polls, which must go on whatever the disk does. */
    public void addOrDrop(List<byte[]> entries) {
        try {
            add(entries);
        } catch (MVStoreException e) {
            count(entries, "The spool cannot be written (" + e.getMessage() + ")");
        }
    }

    /** From the key {@code from} up to but not including {@code to}, until they pass {@code maxBytes}. */
    public NavigableMap<Long, byte[]> read(long from, long to, int maxBytes) {
        return working().read(from, to, maxBytes);
    }

    /** The key that the next entry gets. */
    public long nextKey() {
        return spool.nextKey();
    }

    /** After a crash they are back, unless something was added or committed since. */
    public void remove(Set<Long> keys) {
        spool.remove(keys);
    }

    public void commit() {
        spool.commit();
    }

    /** The store closes itself when a write fails, as on a full disk. */
    private synchronized Spool working() {
        if (spool.isBroken()) {
            spool = new Spool(file, capacity, valuesIn);
        }
        return spool;
    }

    /** Leaves out what is damaged. */
    public static <T> List<T> decode(Collection<byte[]> entries, Function<byte[], T> decoder) {
        var decoded = new ArrayList<T>();
        for (byte[] entry : entries) {
            try {
                decoded.add(decoder.apply(entry));
            } catch (IllegalArgumentException e) {
                log.error("Skipping a damaged entry of the spool: {}", e.getMessage());
            }
        }
        return decoded;
    }

    private synchronized void count(List<byte[]> lost, String why) {
        dropped.increment(lost.stream().mapToInt(valuesIn).sum());
        if (!lost.isEmpty() && System.nanoTime() - warnedAt >= WARN_EVERY) {
            warnedAt = System.nanoTime();
            log.warn("{}: {} values have been dropped so far", why, dropped());
        }
    }

    @Override
    public void close() {
        spool.close();
    }
}
