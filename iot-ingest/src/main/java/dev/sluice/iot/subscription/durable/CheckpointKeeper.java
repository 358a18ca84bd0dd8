package dev.sluice.iot.subscription.durable;

import dev.sluice.core.loop.Loop;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.pipeline.ingest.Lua;
import dev.sluice.iot.pipeline.ingest.Shard;
import dev.sluice.iot.pipeline.ingest.ShardOwner;
import dev.sluice.iot.subscription.SubscriptionId;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.stream.IntStream;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * Saves each subscription whose groups have moved, since readers of Redis acknowledge without telling Sluice. The same look
 * finds a subscription that Redis has lost. Pipeline nodes share the subscriptions as they share the shards.
 */
@Component
@ConditionalOnRole(Role.PIPELINE)
class CheckpointKeeper {

    private static final RedisScript<?> CHECK = SubscriptionScripts.script("checkpoint", "check");

    /** Bounds the acknowledgements that a loss of Redis can undo. */
    private static final Duration EVERY = Duration.ofMillis(1500);

    private record Saved(SubscriptionId id, String head, List<String> groups) {}

    private final JdbcClient jdbc;
    private final SubscriptionScripts scripts;
    private final Checkpoints checkpoints;
    private final ShardOwner shards;

    CheckpointKeeper(JdbcClient jdbc, SubscriptionScripts scripts, Checkpoints checkpoints, ShardOwner shards) {
        this.jdbc = jdbc;
        this.scripts = scripts;
        this.checkpoints = checkpoints;
        this.shards = shards;
    }

    @Bean
    Loop checkpointing() {
        return Loop.every("checkpoints", EVERY, () -> {
            List<Saved> all = saved();
            int most = Checkpoints.MOST_IN_A_COMMIT;
            Loop.forEach(
                    IntStream.iterate(0, from -> from < all.size(), from -> from + most)
                            .mapToObj(from -> all.subList(from, Math.min(from + most, all.size())))
                            .toList(),
                    this::check);
        });
    }

    private List<Saved> saved() {
        return jdbc.sql("""
                SELECT id, coalesce(head, ?), ARRAY(SELECT name FROM subscription_groups g WHERE g.subscription_id = s.id ORDER BY name COLLATE "C")
                FROM point_subscriptions s LEFT JOIN subscription_checkpoints ON subscription_id = id
                WHERE deleted_at IS NULL AND id % ? = ANY (?) AND (head IS NOT NULL OR delivery_reliability <> 'realtime')""")
                .params(Checkpoint.FIRST_HEAD, Shard.ALL.size(), shards.owned())
                .query((row, n) -> new Saved(new SubscriptionId(row.getLong(1)), row.getString(2), List.of((String[])
                        row.getArray(3).getArray())))
                .list();
    }

    private void check(List<Saved> some) {
        var checks = new HashMap<SubscriptionId, Lua.Call>();
        some.forEach(saved -> checks.put(
                saved.id(), scripts.start(Lua.Lane.SHARED, CHECK, saved.id(), saved.groups(), List.of(saved.head()))));
        checks.values().removeIf(check -> check.reply().number(0) == 0);
        if (!checks.isEmpty()) {
            checkpoints.save(List.copyOf(checks.keySet()));
        }
    }
}
