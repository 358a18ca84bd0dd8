package dev.sluice.iot.subscription.durable;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.pipeline.ingest.Lua;
import dev.sluice.iot.subscription.SubscriptionId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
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

    /** Bounds how long a transaction holds its locks, and the replies in memory. */
    public static final int MOST_IN_A_COMMIT = 50;

    private static final RedisScript<?> SAVE = SubscriptionScripts.script("checkpoint", "save");

    private final JdbcClient jdbc;
    private final SubscriptionScripts scripts;
    private final Lua lua;
    private final Archive archive;
    private final StoredLetters letters;
    private final Restorer restorer;

    Checkpoints(
            JdbcClient jdbc,
            SubscriptionScripts scripts,
            Lua lua,
            Archive archive,
            StoredLetters letters,
            Restorer restorer) {
        this.jdbc = jdbc;
        this.scripts = scripts;
        this.lua = lua;
        this.archive = archive;
        this.letters = letters;
        this.restorer = restorer;
    }

    /** Counts as an outage of Redis: trying again mends it. */
    public static RuntimeException lostMeanwhile() {
        return new RedisConnectionFailureException("Redis lost data while a subscription was being saved or restored");
    }

    @Transactional
    public void save(List<SubscriptionId> ids) {
        save(ids.stream().collect(Collectors.toMap(id -> id, id -> List.of())), "");
    }

    /**
     * Returns those of each subscription's {@code sources} that it has not had.
     *
     * @param settledBefore a source below which none of its shard can come again, or empty text
     */
    @Transactional
    public Map<SubscriptionId, Set<String>> save(Map<SubscriptionId, List<String>> sources, String settledBefore) {
        List<Save> saves = lock(sources.keySet()).stream()
                .map(last -> new Save(last, requireNonNull(sources.get(last.id())), settledBefore))
                .toList();
        var copier = new StreamCopier(lua, archive);
        var pages = new LinkedHashMap<SubscriptionId, SavedPage>();
        saves.forEach(save -> pages.put(save.last.id(), save.finish(copier)));
        write(pages, copier.finish());
        return pages.entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, page -> page.getValue().missingSources()));
    }

    /** Two statements, since the one that waits for the locks would read what was there before. */
    private List<Checkpoint> lock(Set<SubscriptionId> ids) {
        // The timeout frees the locks if this node freezes while it holds them.
        List<Long> locked = jdbc.sql("""
                SELECT id, set_config('idle_in_transaction_session_timeout', '8s', true) FROM point_subscriptions
                WHERE id = ANY (?) AND deleted_at IS NULL ORDER BY id FOR NO KEY UPDATE""")
                .param(idsOf(ids))
                .query((row, n) -> row.getLong(1))
                .list();
        return jdbc.sql("""
                SELECT id, max_backlog, ARRAY(SELECT name FROM subscription_groups g WHERE g.subscription_id = s.id ORDER BY name COLLATE "C"),
                    coalesce(head, ?), coalesce(groups, '{}'), stream_start
                FROM point_subscriptions s LEFT JOIN subscription_checkpoints ON subscription_id = id WHERE id = ANY (?)""")
                .params(
                        Checkpoint.FIRST_HEAD,
                        locked.stream().mapToLong(Long::longValue).toArray())
                .query((row, n) -> new Checkpoint(
                        new SubscriptionId(row.getLong(1)),
                        row.getLong(2),
                        List.of((String[]) row.getArray(3).getArray()),
                        row.getString(4),
                        row.getString(5),
                        row.getLong(6)))
                .list();
    }

    private void write(Map<SubscriptionId, SavedPage> pages, Map<SubscriptionId, Long> addedBytes) {
        jdbc.sql("""
                INSERT INTO subscription_checkpoints AS c SELECT * FROM unnest(?::bigint[], ?::text[], ?::text[], ?::bigint[], ?::bigint[], ?::bigint[])
                ON CONFLICT (subscription_id) DO UPDATE SET head = excluded.head, groups = excluded.groups,
                    stream_start = excluded.stream_start, removable_before = excluded.removable_before,
                    archive_bytes = c.archive_bytes + excluded.archive_bytes""")
                .param(idsOf(pages.keySet()))
                .param((Object) pages.values().stream().map(SavedPage::head).toArray(String[]::new))
                .param((Object) pages.values().stream().map(SavedPage::groups).toArray(String[]::new))
                .param(pages.values().stream().mapToLong(SavedPage::streamStart).toArray())
                .param(pages.values().stream()
                        .mapToLong(SavedPage::removableBefore)
                        .toArray())
                .param(pages.keySet().stream()
                        .mapToLong(id -> addedBytes.getOrDefault(id, 0L))
                        .toArray())
                .update();
    }

    private static long[] idsOf(Set<SubscriptionId> ids) {
        return ids.stream().mapToLong(SubscriptionId::value).toArray();
    }

    /** One subscription's save. Making it asks Redis for the first page, so that all of a commit's share a sync. */
    private final class Save {

        private final Checkpoint last;
        private final List<String> sources;
        private final String settledBefore;
        private final Lua.Call firstPage;

        Save(Checkpoint last, List<String> sources, String settledBefore) {
            this.last = last;
            this.sources = sources;
            this.settledBefore = settledBefore;
            this.firstPage = ask(last.head());
        }

        /** Returns the last page. */
        SavedPage finish(StreamCopier copier) {
            var page = new SavedPage(firstPage.reply());
            if (page.isLost()) {
                restorer.restore(last, page.foundToken());
                page = new SavedPage(ask(last.head()).reply());
            }
            // Where entries have gone meanwhile, the next page says whether Redis lost them or the groups have moved
            // on.
            while (!store(page, copier) || !page.isLast()) {
                page = new SavedPage(ask(page.head()).reply());
            }
            return page;
        }

        private Lua.Call ask(String head) {
            var arguments = new ArrayList<Object>(List.of(head, last.maxBacklog(), UUID.randomUUID(), settledBefore));
            arguments.addAll(sources);
            return scripts.start(Lua.Lane.SHARED, SAVE, last.id(), last.groups(), arguments);
        }

        /** False if entries left the stream before they were read. */
        private boolean store(SavedPage page, StreamCopier copier) {
            if (page.isLost()) {
                throw lostMeanwhile();
            }
            page.letters().forEach(some -> letters.apply(last.id(), some.group(), some.kind(), some.entries()));
            return copier.copy(last.id(), page);
        }
    }
}
