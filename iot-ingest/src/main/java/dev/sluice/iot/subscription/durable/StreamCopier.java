package dev.sluice.iot.subscription.durable;

import static dev.sluice.iot.subscription.durable.StreamEntry.last;
import static java.util.Objects.requireNonNull;

import dev.sluice.iot.pipeline.ingest.Lua;
import dev.sluice.iot.subscription.SubscriptionId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.data.domain.Range;
import org.springframework.data.redis.connection.Limit;

/** Copies stretches of subscriptions' streams to the archive, in one transaction. Plain reads cost Redis a fraction of what a script's do. */
final class StreamCopier {

    private static final int ENTRIES_PER_READ = 32;

    /** As JSON. A reader unpacks a whole row. */
    private static final int BYTES_IN_A_ROW = 1 << 20;

    private final Lua lua;
    private final Archive archive;
    private final List<Archive.NewRow> unwritten = new ArrayList<>();
    private final Map<SubscriptionId, Long> addedBytes = new HashMap<>();
    private long unwrittenBytes;

    StreamCopier(Lua lua, Archive archive) {
        this.lua = lua;
        this.archive = archive;
    }

    /** Copies from the page's first entries up to its last id. False if entries left the stream before they were read. */
    boolean copy(SubscriptionId id, SavedPage page) {
        StreamEntry previous = null;
        boolean whole = true;
        for (List<StreamEntry> read = page.firstEntries(); !read.isEmpty(); read = after(last(read), page)) {
            for (StreamEntry entry : read) {
                boolean follows = previous != null && entry.offset() == previous.endOffset();
                whole &= follows || previous == null;
                add(id, entry, follows);
                previous = entry;
            }
        }
        return previous == null || (whole && previous.id().equals(page.lastId()));
    }

    /** Returns the bytes that each archive has gained. */
    Map<SubscriptionId, Long> finish() {
        write();
        return addedBytes;
    }

    private void add(SubscriptionId id, StreamEntry entry, boolean follows) {
        if (unwrittenBytes >= BYTES_IN_A_ROW) {
            write();
        }
        if (!follows || unwritten.isEmpty()) {
            unwritten.add(new Archive.NewRow(id, new ArrayList<>()));
        }
        unwritten.get(unwritten.size() - 1).entries().add(entry);
        unwrittenBytes += entry.unpackedBytes();
    }

    private void write() {
        if (!unwritten.isEmpty()) {
            archive.add(unwritten, (id, bytes) -> addedBytes.merge(id, bytes, Long::sum));
        }
        unwritten.clear();
        unwrittenBytes = 0;
    }

    private List<StreamEntry> after(StreamEntry previous, SavedPage page) {
        if (previous.id().equals(page.lastId())) {
            return List.of();
        }
        return requireNonNull(lua.redis()
                        .<String, byte[]>opsForStream()
                        .range(
                                page.keyOfEntries(),
                                Range.leftOpen(previous.id(), page.lastId()),
                                Limit.limit().count(ENTRIES_PER_READ)))
                .stream()
                .map(StreamEntry::of)
                .toList();
    }
}
