package dev.sluice.iot.spool;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.h2.mvstore.Cursor;
import org.h2.mvstore.MVMap;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.type.ByteArrayDataType;
import org.h2.mvstore.type.LongDataType;

/** A queue of byte strings in one file. Each change is on disk when it returns. When full, it drops the oldest. */
final class Spool implements AutoCloseable {

    private static final int FULL_ENOUGH_PERCENT = 60;

    private final MVStore store;
    private final MVMap<Long, byte[]> entries;
    private final long capacity;
    private volatile long bytes;
    private long nextKey;

    Spool(Path file, long capacity) {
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
        bytes = entries.values().stream().mapToLong(entry -> entry.length).sum();
        nextKey = entries.isEmpty() ? 0 : entries.lastKey() + 1;
    }

    long bytes() {
        return bytes;
    }

    boolean isBroken() {
        return store.isClosed();
    }

    /** Returns the entries that had to make room. */
    synchronized List<byte[]> add(List<byte[]> added) {
        var dropped = new ArrayList<byte[]>();
        long size = bytes;
        for (byte[] entry : added) {
            entries.put(nextKey++, entry);
            size += entry.length;
        }
        while (size > capacity) {
            byte[] oldest = requireNonNull(entries.remove(entries.firstKey()));
            size -= oldest.length;
            dropped.add(oldest);
        }
        commit(size);
        return dropped;
    }

    /** The oldest entries by key, up to about {@code maxBytes}. They stay until they are removed. */
    synchronized Map<Long, byte[]> oldest(int maxBytes) {
        var oldest = new LinkedHashMap<Long, byte[]>();
        Cursor<Long, byte[]> cursor = entries.cursor(null);
        for (int size = 0; size < maxBytes && cursor.hasNext(); size += cursor.getValue().length) {
            oldest.put(cursor.next(), cursor.getValue());
        }
        return oldest;
    }

    synchronized void remove(Set<Long> keys) {
        commit(bytes
                - keys.stream()
                        .map(entries::remove)
                        .filter(Objects::nonNull)
                        .mapToLong(entry -> entry.length)
                        .sum());
    }

    private void commit(long size) {
        // A commit leaves pages of earlier ones behind; rewriting the emptiest keeps the file near the data's size.
        store.compact(FULL_ENOUGH_PERCENT, 64 << 10);
        store.commit();
        store.sync();
        bytes = size;
    }

    @Override
    public synchronized void close() {
        store.close();
    }
}
