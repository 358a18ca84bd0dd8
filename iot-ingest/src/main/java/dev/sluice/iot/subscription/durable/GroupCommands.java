package dev.sluice.iot.subscription.durable;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.page.Page;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.pipeline.ingest.Lua;
import dev.sluice.iot.subscription.Subscription;
import dev.sluice.iot.subscription.SubscriptionId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.data.redis.connection.stream.RecordId;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.stereotype.Component;

/** Everything that can be done to a consumer group in Redis. Each command is one script, and so atomic. */
@Component
@ConditionalOnRole({Role.API, Role.PIPELINE})
class GroupCommands {

    static final String START = "0-0";
    static final String END = "$";

    /** A reply stops growing past this, so that neither Redis nor the heap is held up by one. */
    private static final int REPLY_BYTES = 4 << 20;

    /** Another consumer of the group may take the same archived entries first. */
    private static final int MOST_TURNS = 8;

    private static final RedisScript<?> PULL = GroupScripts.script("pull");
    private static final RedisScript<?> ACK = GroupScripts.script("ack");
    private static final RedisScript<?> NACK = GroupScripts.script("nack");
    private static final RedisScript<?> EXTEND = GroupScripts.script("extend");
    private static final RedisScript<?> SEEK = GroupScripts.script("seek");
    private static final RedisScript<?> DESTROY = GroupScripts.script("destroy");
    private static final RedisScript<?> STATUS = GroupScripts.script("status");
    private static final RedisScript<?> DEAD_LETTERS = GroupScripts.script("dead-letters");
    private static final RedisScript<?> REPLAY = GroupScripts.script("replay");
    private static final RedisScript<?> DISCARD = GroupScripts.script("discard");

    private final GroupScripts scripts;
    private final Archive archive;

    GroupCommands(GroupScripts scripts, Archive archive) {
        this.scripts = scripts;
        this.archive = archive;
    }

    /** A group that is behind the stream's start takes a second turn, with entries from the archive. */
    Pulled pull(Group group, String consumer, int max) {
        List<Object> archived = List.of("nothing");
        for (int turn = 1; ; turn++) {
            var arguments = new ArrayList<Object>(List.of(consumer, max, REPLY_BYTES));
            arguments.addAll(archived);
            Lua.Row reply = scripts.run(PULL, group, arguments);
            long offset = reply.number(3);
            var pulled = new Pulled(
                    reply.rows(2).stream().map(Delivery::of).toList(),
                    Gap.of(reply.row(0)),
                    reply.number(1) == 1 || offset >= 0);
            if (offset < 0 || !pulled.hasNothing() || turn == MOST_TURNS) {
                return pulled;
            }
            archived = scripts.unlessAway(() -> archived(group.subscription(), offset, max))
                    .orElse(List.of("unavailable"));
        }
    }

    long ack(Group group, List<String> ids) {
        return scripts.run(ACK, group, ids).number(0);
    }

    long nack(Group group, List<String> ids, Duration delay) {
        return scripts.run(
                        NACK,
                        group,
                        Stream.concat(Stream.of(delay.toMillis()), ids.stream()).toList())
                .number(0);
    }

    long extend(Group group, List<String> ids) {
        return scripts.run(EXTEND, group, ids).number(0);
    }

    /** The group goes on after the entry with the id {@code after}. */
    void seek(Group group, String after) {
        List<Object> archived = after.equals(END)
                ? List.of(after, "none", 0)
                : scripts.unlessAway(() -> archivedAfter(group.subscription().id(), after))
                        .orElse(List.of(after, "unknown", 0));
        if (scripts.run(SEEK, group, archived).number(0) == 0) {
            throw Problem.unavailable(
                    "PostgreSQL is not answering, and may hold values from that time. Try again shortly.");
        }
        scripts.trySave(group.subscription().id());
    }

    void destroy(Group group) {
        scripts.run(DESTROY, group, List.of());
    }

    GroupStatus status(Group group) {
        return GroupStatus.of(group, scripts.run(STATUS, group, List.of()));
    }

    /** The dead letters that follow the id {@code after}. Its {@code next} is an id, not a cursor. */
    Page<Delivery> deadLetters(Group group, String after, int max) {
        Lua.Row reply = scripts.run(DEAD_LETTERS, group, List.of(after, max, REPLY_BYTES));
        List<Delivery> letters = reply.rows(1).stream().map(Delivery::of).toList();
        return new Page<>(
                letters, reply.number(0) == 1 ? letters.get(letters.size() - 1).id() : null);
    }

    long replay(Group group, List<String> ids) {
        return scripts.run(REPLAY, group, ids).number(0);
    }

    long discard(Group group, List<String> ids) {
        return scripts.run(DISCARD, group, ids).number(0);
    }

    private List<Object> archivedAfter(SubscriptionId subscription, String id) {
        return archive.firstAppendedAfter(
                        subscription, requireNonNull(RecordId.of(id).getTimestamp()))
                .map(first -> List.<Object>of(id, first.offset(), first.appendedAt()))
                .orElse(List.of(id, "none", 0));
    }

    /** As pull.lua takes them. Values that the archive lacks are a gap, whose times are known only as far as the retention's. */
    private List<Object> archived(Subscription subscription, long offset, int max) {
        List<StreamEntry> entries = archive.read(subscription.id(), offset);
        long now = InstallationTime.millis();
        long found = entries.isEmpty() ? Long.MAX_VALUE : entries.get(0).offset();
        var arguments = new ArrayList<Object>(
                List.of(offset, found, now - subscription.retention().toMillis(), now));
        entries.stream()
                .limit(max)
                .forEach(entry -> Collections.addAll(
                        arguments,
                        entry.offset(),
                        entry.number("count"),
                        entry.number("from"),
                        entry.number("to"),
                        entry.appendedAt(),
                        entry.values()));
        return arguments;
    }
}
