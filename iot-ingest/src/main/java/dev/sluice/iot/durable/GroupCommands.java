package dev.sluice.iot.durable;

import dev.sluice.core.page.Page;
import dev.sluice.core.redis.Stage;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.ingest.Lua;
import dev.sluice.iot.subscription.Channel;
import dev.sluice.iot.subscription.GroupSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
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

    private static final RedisScript<?> PULL = script("pull");
    private static final RedisScript<?> ACK = script("ack");
    private static final RedisScript<?> NACK = script("nack");
    private static final RedisScript<?> EXTEND = script("extend");
    private static final RedisScript<?> SEEK = script("seek");
    private static final RedisScript<?> DESTROY = script("destroy");
    private static final RedisScript<?> STATUS = script("status");
    private static final RedisScript<?> DEAD_LETTERS = script("dead-letters");
    private static final RedisScript<?> REPLAY = script("replay");
    private static final RedisScript<?> DISCARD = script("discard");

    private final Lua lua;
    private final Stage stage;

    GroupCommands(Lua lua, Stage stage) {
        this.lua = lua;
        this.stage = stage;
    }

    Pulled pull(Group group, String consumer, int max) {
        Lua.Row reply = run(PULL, group, List.of(consumer, max, REPLY_BYTES));
        return new Pulled(
                reply.rows(2).stream().map(Delivery::of).toList(), Gap.of(reply.row(0)), reply.number(1) == 1);
    }

    long ack(Group group, List<String> ids) {
        return run(ACK, group, ids).number(0);
    }

    long nack(Group group, List<String> ids, Duration delay) {
        return run(
                        NACK,
                        group,
                        Stream.concat(Stream.of(delay.toMillis()), ids.stream()).toList())
                .number(0);
    }

    long extend(Group group, List<String> ids) {
        return run(EXTEND, group, ids).number(0);
    }

    /** The group goes on after the entry with the id {@code after}. */
    void seek(Group group, String after) {
        run(SEEK, group, List.of(after));
    }

    void destroy(Group group) {
        run(DESTROY, group, List.of());
    }

    GroupStatus status(Group group) {
        return GroupStatus.of(group, run(STATUS, group, List.of()));
    }

    /** The dead letters that follow the id {@code after}. Its {@code next} is an id, not a cursor. */
    Page<Delivery> deadLetters(Group group, String after, int max) {
        Lua.Row reply = run(DEAD_LETTERS, group, List.of(after, max, REPLY_BYTES));
        List<Delivery> letters = reply.rows(1).stream().map(Delivery::of).toList();
        return new Page<>(
                letters, reply.number(0) == 1 ? letters.get(letters.size() - 1).id() : null);
    }

    long replay(Group group, List<String> ids) {
        return run(REPLAY, group, ids).number(0);
    }

    long discard(Group group, List<String> ids) {
        return run(DISCARD, group, ids).number(0);
    }

    private Lua.Row run(RedisScript<?> script, Group group, List<?> own) {
        GroupSettings settings = group.settings();
        var arguments = new ArrayList<Object>(List.of(
                settings.name(),
                settings.ackTimeout().toMillis(),
                settings.maxDeliveries(),
                group.subscription().maxBacklog(),
                Channel.WAKE.of(stage, group.subscription().id())));
        arguments.addAll(own);
        return lua.run(script, group.keys(stage), arguments);
    }

    private static RedisScript<?> script(String name) {
        return Lua.script(Lua.STREAMS, "durable/losses", "durable/group", "durable/" + name);
    }
}
