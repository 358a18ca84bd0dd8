package dev.sluice.iot.spool;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import org.h2.mvstore.Cursor;
import org.h2.mvstore.MVMap;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.type.ByteArrayDataType;
import org.h2.mvstore.type.LongDataType;

/** A queue of byte strings in one file. What is added is on disk when that returns. When full, it drops the oldest. */
final class Spool implements AutoCloseable {

    private static final int FULL_ENOUGH_PERCENT = 80;
    private static final int COMMITS_BETWEEN_REWRITES = 100;
    private static final int REWRITTEN_BYTES = 1 << 20;

    private final MVStore store;
    private final MVMap<Long, byte[]> entries;
    private final long capacity;
    private final ToIntFunction<byte[]> valuesIn;
    private volatile long bytes;
    private volatile long values;
    private volatile long nextKey;
    private long commits;

    Spool(Path file, long capacity, ToIntFunction<byte[]> valuesIn) {
        this.valuesIn = valuesIn;
        this.capacity = capacity;
        store = new MVStore.Builder()
                .fileName(file.toString())
                .autoCommitDisabled()
                .cacheSize(4)
                .open();
        // Every commit is synced, so the space of older versions can be used again at once.
        store.setRetentionTime(0);
        store.setVersionsToKeep(0);
        entries = store.openMap(
                "batches.v1",
                new MVMap.Builder<Long, byte[]>().keyType(LongDataType.INSTANCE).valueType(ByteArrayDataType.INSTANCE));
        entries.values().forEach(entry -> tally(entry, 1));
        nextKey = entries.isEmpty() ? 0 : entries.lastKey() + 1;
    }

    long bytes() {
        return bytes;
    }

    long values() {
        return values;
    }

    long nextKey() {
        return nextKey;
    }

    boolean isBroken() {
        return store.isClosed();
    }

    /** Returns the entries that had to make room. */
    synchronized List<byte[]> add(List<byte[]> added) {
        var dropped = new ArrayList<byte[]>();
        for (byte[] entry : added) {
            entries.put(nextKey, entry);
            nextKey = nextKey + 1;
            tally(entry, 1);
        }
        while (bytes > capacity) {
            byte[] oldest = requireNonNull(entries.remove(entries.firstKey()));
            tally(oldest, -1);
            dropped.add(oldest);
        }
        commit();
        return dropped;
    }

    synchronized NavigableMap<Long, byte[]> read(long from, long to, int maxBytes) {
        var found = new TreeMap<Long, byte[]>();
        Cursor<Long, byte[]> cursor = entries.cursor(from, to - 1, false);
        for (int size = 0; size < maxBytes && cursor.hasNext(); size += cursor.getValue().length) {
            found.put(cursor.next(), cursor.getValue());
        }
        return found;
    }

    synchronized void remove(Set<Long> keys) {
        keys.stream().map(entries::remove).filter(Objects::nonNull).forEach(entry -> tally(entry, -1));
    }

    synchronized void commit() {
        // Each commit leaves a chunk that is mostly stale pages. Joining them bounds the file and the heap.
        commits = commits + 1;
        if (commits % COMMITS_BETWEEN_REWRITES == 0) {
            store.compact(FULL_ENOUGH_PERCENT, REWRITTEN_BYTES);
        }
        store.commit();
        store.sync();
    }

    private synchronized void tally(byte[] entry, long sign) {
        bytes = bytes + sign * entry.length;
        values = values + sign * valuesIn.applyAsInt(entry);
    }

    @Override
    public synchronized void close() {
        store.close();
    }
}
