package dev.sluice.iot.edge.spool;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import org.h2.mvstore.Cursor;
import org.h2.mvstore.DataUtils;
import org.h2.mvstore.MVMap;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.MVStoreException;
import org.h2.mvstore.type.ByteArrayDataType;
import org.h2.mvstore.type.LongDataType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A queue of byte strings in one file. What is added is on disk when that returns. When full, it drops the oldest. */
public final class Spool implements AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(Spool.class);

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

    /** Makes the file if there is none. One that is damaged is moved aside. */
    public static Spool open(Path file, long capacity, ToIntFunction<byte[]> valuesIn) {
        try {
            Files.createDirectories(requireNonNull(file.getParent()));
            try {
                return new Spool(file, capacity, valuesIn);
            } catch (MVStoreException e) {
                moveAsideIfDamaged(file, e);
                return new Spool(file, capacity, valuesIn);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void moveAsideIfDamaged(Path file, MVStoreException fault) throws IOException {
        if (fault.getErrorCode() == DataUtils.ERROR_FILE_LOCKED) {
            throw new IOException("Another process is using " + file + ". Give each node its own SLUICE_DATA_DIR.");
        }
        if (fault.getErrorCode() == DataUtils.ERROR_WRITING_FAILED || !Files.isRegularFile(file)) {
            throw fault;
        }
        Path aside = Files.move(
                file, file.resolveSibling(file.getFileName() + ".damaged"), StandardCopyOption.REPLACE_EXISTING);
        log.error("The spool cannot be read, and was moved to {}. The values in it are lost.", aside, fault);
    }

    public long bytes() {
        return bytes;
    }

    long values() {
        return values;
    }

    long nextKey() {
        return nextKey;
    }

    public boolean isBroken() {
        return store.isClosed();
    }

    /** Returns the entries that had to make room. */
    public synchronized List<byte[]> add(List<byte[]> added) {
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

    public synchronized NavigableMap<Long, byte[]> read(long from, long to, int maxBytes) {
        var found = new TreeMap<Long, byte[]>();
        Cursor<Long, byte[]> cursor = entries.cursor(from, to - 1, false);
        for (int size = 0; size < maxBytes && cursor.hasNext(); size += cursor.getValue().length) {
            found.put(cursor.next(), cursor.getValue());
        }
        return found;
    }

    public synchronized void remove(Set<Long> keys) {
        keys.stream().map(entries::remove).filter(Objects::nonNull).forEach(entry -> tally(entry, -1));
    }

    public synchronized void commit() {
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
