package dev.sluice.iot.subscription.durable;

import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.pipeline.ingest.Lua;
import dev.sluice.iot.subscription.SubscriptionId;
import java.sql.ResultSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.springframework.data.redis.RedisConnectionFailureException;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/**
 * Makes PostgreSQL the record of a subscription: its entries, and its groups' positions and dead letters. Any node may
 * save a checkpoint, under the lock on the subscription's row. If Redis turns out to hold less than the last one, it is
 * restored first.
 */
@Component
@ConditionalOnRole({Role.API, Role.PIPELINE})
public class Checkpoints {

    private static final RedisScript<?> SAVE = SubscriptionScripts.script("checkpoint", "save");

    private final JdbcClient jdbc;
    private final SubscriptionScripts scripts;
    private final StreamCopier copier;
    private final StoredLetters letters;
    private final Restorer restorer;

    Checkpoints(
            JdbcClient jdbc,
            SubscriptionScripts scripts,
            StreamCopier copier,
            StoredLetters letters,
            Restorer restorer) {
        this.jdbc = jdbc;
        this.scripts = scripts;
        this.copier = copier;
        this.letters = letters;
        this.restorer = restorer;
    }

    /** Counts as an outage of Redis: trying again mends it. */
    public static RuntimeException lostMeanwhile() {
        return new RedisConnectionFailureException("Redis lost data while a subscription was being saved or restored");
    }

    @Transactional
    public void save(SubscriptionId id) {
        save(id, List.of(), "");
    }

    /**
     * Returns those of {@code sources} that the subscription has not had.
     *
     * @param settledBefore sources, apart by spaces, below which none of their shard can come again
     */
    @Transactional
    public Set<String> save(SubscriptionId id, List<String> sources, String settledBefore) {
        Checkpoint last = lock(id).orElse(null);
        if (last == null) {
            return Set.of();
        }
        Lua.Row page = page(last, last.head(), sources, settledBefore);
        if (page.text(0).equals("lost")) {
            restorer.restore(last, page.text(1));
            page = page(last, last.head(), sources, settledBefore);
        }
        StreamCopier.Copied copied = store(id, page);
        long bytes = copied.bytes();
        // Where entries have gone meanwhile, the next page says whether Redis lost them or the groups have moved on.
        while (page.text(0).equals("more") || !copied.whole()) {
            page = page(last, page.text(1), sources, settledBefore);
            copied = store(id, page);
            bytes += copied.bytes();
        }
        jdbc.sql("""
                INSERT INTO subscription_checkpoints AS c VALUES (?, ?, ?, ?, ?, ?)
                ON CONFLICT (subscription_id) DO UPDATE SET head = excluded.head, groups = excluded.groups,
                    stream_start = excluded.stream_start, removable_before = excluded.removable_before,
                    archive_bytes = c.archive_bytes + excluded.archive_bytes""")
                .params(id.value(), page.text(1), page.text(6), page.number(7), page.number(8), bytes)
                .update();
        return Set.copyOf(page.texts(9));
    }

    /** Two statements, since the one that waits for the lock would read what was there before. */
    private Optional<Checkpoint> lock(SubscriptionId id) {
        // The timeout frees the lock if this node freezes while it holds it.
        boolean exists = jdbc.sql("""
                SELECT set_config('idle_in_transaction_session_timeout', '8s', true) FROM point_subscriptions
                WHERE id = ? AND deleted_at IS NULL FOR NO KEY UPDATE""").param(id.value()).query(ResultSet::next);
        if (!exists) {
            return Optional.empty();
        }
        return jdbc.sql("""
                SELECT max_backlog, ARRAY(SELECT name FROM subscription_groups g WHERE g.subscription_id = s.id ORDER BY name COLLATE "C"),
                    coalesce(head, ?), coalesce(groups, '{}'), stream_start
                FROM point_subscriptions s LEFT JOIN subscription_checkpoints ON subscription_id = id WHERE id = ?""")
                .params(Checkpoint.FIRST_HEAD, id.value())
                .query((row, n) -> new Checkpoint(
                        id,
                        row.getLong(1),
                        List.of((String[]) row.getArray(2).getArray()),
                        row.getString(3),
                        row.getString(4),
                        row.getLong(5)))
                .optional();
    }

    private Lua.Row page(Checkpoint last, String head, List<String> sources, String settledBefore) {
        var arguments = new ArrayList<Object>(List.of(head, last.maxBacklog(), UUID.randomUUID(), settledBefore));
        arguments.addAll(sources);
        return scripts.run(SAVE, last.id(), last.groups(), arguments);
    }

    private StreamCopier.Copied store(SubscriptionId id, Lua.Row page) {
        if (page.text(0).equals("lost")) {
            throw lostMeanwhile();
        }
        page.rows(5)
                .forEach(some -> letters.apply(
                        id,
                        some.text(0),
                        some.text(1),
                        some.rows(2).stream().map(StreamEntry::of).toList()));
        return copier.copy(id, page.rows(2).stream().map(StreamEntry::of).toList(), page.text(3), page.number(4));
    }
}
