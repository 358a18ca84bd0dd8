package dev.sluice.iot.subscription.durable;

import static dev.sluice.iot.subscription.durable.StreamEntry.last;
import static java.util.Objects.requireNonNull;

import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.pipeline.ingest.Lua;
import dev.sluice.iot.subscription.SubscriptionId;
import java.util.ArrayList;
import java.util.List;
import org.springframework.data.domain.Range;
import org.springframework.data.redis.connection.Limit;
import org.springframework.stereotype.Component;

/** Copies a stretch of a subscription's stream to the archive. Plain reads cost Redis a fraction of what a script's do. */
@Component
@ConditionalOnRole({Role.API, Role.PIPELINE})
class StreamCopier {

    /** @param whole false if entries left the stream before they were read */
    record Copied(long bytes, boolean whole) {}

    private static final int BYTES_PER_READ = 6 << 20;
    private static final int MOST_ENTRIES_PER_READ = 1000;

    /** Nodes of earlier releases don't note the largest entry. */
    private static final int ENTRIES_OF_UNKNOWN_SIZE = 32;

    /** Before packing. A reader unpacks a whole row. */
    private static final int BYTES_IN_A_ROW = 1 << 20;

    private final Lua lua;
    private final KeyPrefix stage;
    private final Archive archive;

    StreamCopier(Lua lua, KeyPrefix stage, Archive archive) {
        this.lua = lua;
        this.stage = stage;
        this.archive = archive;
    }

    /**
     * The stretch begins with {@code first}, and ends with the entry {@code lastId}.
     *
     * @param largest the bytes of the largest entry, or 0 if that is not known
     */
    Copied copy(SubscriptionId id, List<StreamEntry> first, String lastId, long largest) {
        if (first.isEmpty()) {
            return new Copied(0, true);
        }
        int perRead = largest == 0
                ? ENTRIES_OF_UNKNOWN_SIZE
                : (int) Math.min(1 + BYTES_PER_READ / largest, MOST_ENTRIES_PER_READ);
        var row = new ArrayList<StreamEntry>();
        long room = BYTES_IN_A_ROW;
        long bytes = 0;
        boolean whole = true;
        for (List<StreamEntry> read = first;
                !read.isEmpty();
                read = between(id, last(row).id(), lastId, perRead)) {
            for (StreamEntry entry : read) {
                boolean follows = row.isEmpty() || entry.offset() == last(row).endOffset();
                whole &= follows;
                if (!follows || room <= 0) {
                    bytes += archive.add(id, row);
                    row.clear();
                    room = BYTES_IN_A_ROW;
                }
                row.add(entry);
                room -= entry.size();
            }
        }
        return new Copied(bytes + archive.add(id, row), whole && last(row).id().equals(lastId));
    }

    private List<StreamEntry> between(SubscriptionId id, String after, String lastId, int most) {
        if (after.equals(lastId)) {
            return List.of();
        }
        return requireNonNull(lua.redis()
                        .<String, byte[]>opsForStream()
                        .range(
                                id.stream(stage),
                                Range.leftOpen(after, lastId),
                                Limit.limit().count(most)))
                .stream()
                .map(StreamEntry::of)
                .toList();
    }
}
