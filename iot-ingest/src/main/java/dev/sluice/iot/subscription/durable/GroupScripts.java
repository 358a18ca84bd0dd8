package dev.sluice.iot.subscription.durable;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sluice.core.database.DatabaseWatch;
import dev.sluice.core.problem.Outages;
import dev.sluice.core.redis.LuaFiles;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.pipeline.ingest.Lua;
import dev.sluice.iot.subscription.GroupSettings;
import dev.sluice.iot.subscription.SubscriptionId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.stereotype.Component;

/**
 * Runs a command on a consumer group, but not on a Redis that has lost data: its answer would be an empty backlog, or a
 * repeat of all that was acknowledged since.
 */
@Component
@ConditionalOnRole({Role.API, Role.PIPELINE})
class GroupScripts {

    private final SubscriptionScripts scripts;
    private final Checkpoints checkpoints;
    private final DatabaseWatch database;

    /** The sequence of each subscription's checkpoint, as Redis last showed it. It goes back only with a loss. */
    private final Map<SubscriptionId, Long> sequences = Caffeine.newBuilder()
            .expireAfterAccess(Duration.ofDays(1))
            .<SubscriptionId, Long>build()
            .asMap();

    GroupScripts(SubscriptionScripts scripts, Checkpoints checkpoints, DatabaseWatch database) {
        this.scripts = scripts;
        this.checkpoints = checkpoints;
        this.database = database;
    }

    static RedisScript<?> script(String command) {
        return RedisScript.of(
                SubscriptionScripts.source("losses", "group") + "local function command()\n"
                        + LuaFiles.source("iot/subscription/durable/" + command) + "end\nreturn {sequence, command()}",
                List.class);
    }

    Lua.Row run(RedisScript<?> script, Group group, List<?> own) {
        SubscriptionId id = group.subscription().id();
        Lua.Row reply = attempt(script, group, own, Math.max(1, sequences.getOrDefault(id, 0L)));
        if (reply.cells().size() == 1) {
            long lowestSequence = trySave(id) ? 1 : 0;
            reply = attempt(script, group, own, lowestSequence);
        }
        if (reply.cells().size() == 1) {
            throw Checkpoints.lostMeanwhile();
        }
        sequences.put(id, reply.number(0));
        return reply.row(1);
    }

    /** Saves a checkpoint, which restores a loss first. False while PostgreSQL is away, when Redis is all there is. */
    boolean trySave(SubscriptionId id) {
        return unlessAway(() -> {
                    checkpoints.save(List.of(id));
                    return true;
                })
                .isPresent();
    }

    /** Empty while PostgreSQL is away. */
    <T> Optional<T> unlessAway(Supplier<T> work) {
        try {
            return database.isAway() ? Optional.empty() : Optional.of(work.get());
        } catch (RuntimeException e) {
            if (Outages.dependency(e).filter("PostgreSQL"::equals).isEmpty()) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private Lua.Row attempt(RedisScript<?> script, Group group, List<?> own, long lowestSequence) {
        GroupSettings settings = group.settings();
        SubscriptionId id = group.subscription().id();
        var arguments = new ArrayList<Object>(List.of(
                lowestSequence,
                settings.ackTimeout().toMillis(),
                settings.maxDeliveries(),
                group.subscription().maxBacklog(),
                scripts.wakeUpChannel(id)));
        arguments.addAll(own);
        return scripts.start(Lua.Lane.CONSUMING, script, id, List.of(settings.name()), arguments)
                .reply();
    }
}
