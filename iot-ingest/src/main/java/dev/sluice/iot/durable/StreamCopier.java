package dev.sluice.iot.durable;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.ingest.Lua;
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

    private static final int ENTRIES_PER_READ = 32;

    private final Lua lua;
    private final KeyPrefix stage;
    private final Archive archive;

    StreamCopier(Lua lua, KeyPrefix stage, Archive archive) {
        this.lua = lua;
        this.stage = stage;
        this.archive = archive;
    }

    /** The stretch begins with {@code first}, and ends with the entry {@code lastId}. */
    Copied copy(SubscriptionId id, List<StreamEntry> first, String lastId) {
        var unwritten = new ArrayList<StreamEntry>();
        long bytes = 0;
        boolean whole = true;
        List<StreamEntry> read = first;
        while (!read.isEmpty()) {
            unwritten.addAll(read);
            StreamEntry latest = read.get(read.size() - 1);
            boolean ends = latest.id().equals(lastId);
            read = ends ? List.of() : between(id, latest.id(), lastId);
            boolean goesOn = !read.isEmpty() && read.get(0).offset() == latest.endOffset();
            whole &= ends || goesOn;
            if (!goesOn || Archive.fillsARow(unwritten)) {
                bytes += archive.add(id, unwritten);
                unwritten.clear();
            }
        }
        return new Copied(bytes, whole);
    }

    private List<StreamEntry> between(SubscriptionId id, String after, String lastId) {
        return requireNonNull(lua.redis()
                        .<String, byte[]>opsForStream()
                        .range(
                                id.stream(stage),
                                Range.leftOpen(after, lastId),
                                Limit.limit().count(ENTRIES_PER_READ)))
                .stream()
                .map(StreamEntry::of)
                .toList();
    }
}
