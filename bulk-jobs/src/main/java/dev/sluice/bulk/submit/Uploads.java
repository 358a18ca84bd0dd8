package dev.sluice.bulk.submit;

import dev.sluice.bulk.item.ItemStore;
import dev.sluice.bulk.item.OutcomeStore;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.problem.Problem;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/**
 * Keys that hold items but no group yet. An upload stores its items in short transactions, so that a slow client holds
 * no database connection, and its row here lets whatever it leaves behind be found and deleted.
 */
@Component
public class Uploads {

    /** An upload that has shown no life for this long yields its idempotency key to a retry. */
    static final Duration SILENCE = Duration.ofSeconds(30);

    private final JdbcClient jdbc;
    private final ItemStore items;
    private final OutcomeStore outcomes;
    private final Duplicates duplicates;

    Uploads(JdbcClient jdbc, ItemStore items, OutcomeStore outcomes, Duplicates duplicates) {
        this.outcomes = outcomes;
        this.jdbc = jdbc;
        this.items = items;
        this.duplicates = duplicates;
    }

    /** Deletes what failed uploads, dead nodes and purges have left. */
    public void sweep() {
        jdbc.sql(
                        "UPDATE task_uploads SET alive_at = NULL, idempotency_key = NULL WHERE alive_at < now() - interval '10 minutes'")
                .update();
        jdbc.sql("SELECT key FROM task_uploads WHERE alive_at IS NULL LIMIT 10000")
                .query((row, n) -> row.getLong(1))
                .list()
                .forEach(this::delete);
    }

    long begin(TenantId tenant, @Nullable String idempotencyKey) {
        if (idempotencyKey != null) {
            jdbc.sql("""
                            UPDATE task_uploads SET alive_at = NULL, idempotency_key = NULL
                            WHERE tenant_id = ? AND idempotency_key = ? AND alive_at < now() - make_interval(secs => ?)""")
                    .params(tenant.value(), idempotencyKey, SILENCE.toSeconds())
                    .update();
        }
        return jdbc.sql(
                        "INSERT INTO task_uploads VALUES (nextval('task_group_keys'), ?, ?, now()) ON CONFLICT DO NOTHING RETURNING key")
                .param(tenant.value())
                .param(idempotencyKey)
                .query((row, n) -> row.getLong(1))
                .optional()
                .orElseThrow(() -> Problem.of(
                                409, "upload-in-progress", "An upload with this Idempotency-Key is still in progress.")
                        .retryAfter(Duration.ofSeconds(2)));
    }

    @Transactional
    void append(long key, ItemBatch batch) {
        claim(key, "UPDATE task_uploads SET alive_at = now() WHERE key = ? AND alive_at IS NOT NULL");
        store(Map.of(key, batch));
    }

    /** Call it in a transaction that holds the uploads, or that makes their groups. */
    void store(Map<Long, ItemBatch> byKey) {
        items.insert(byKey.entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, batch -> batch.getValue().chunks())));
        byKey.forEach((key, batch) -> {
            duplicates.note(key, batch);
            if (!batch.invalid().isEmpty()) {
                outcomes.writeFirst(Map.of(key, batch.invalid()));
            }
        });
    }

    /** Ends an upload, and puts its items at the end of a group. Call it in the transaction that has locked the group. */
    void moveTo(long key, long groupKey, int firstIndex) {
        finish(key);
        jdbc.sql("""
                WITH chunks AS (UPDATE task_chunks SET group_key = :group, first_index = first_index + :shift WHERE group_key = :key),
                outcomes AS (UPDATE task_outcomes SET group_key = :group, item_index = item_index + :shift WHERE group_key = :key)
                UPDATE task_item_digests SET group_key = :group, item_index = item_index + :shift WHERE group_key = :key""")
                .params(Map.of("key", key, "group", groupKey, "shift", firstIndex))
                .update();
    }

    /** Gives up the tenant's uploads, and returns whether it had any. */
    public boolean giveUpAll(TenantId tenant) {
        return jdbc.sql("UPDATE task_uploads SET alive_at = NULL, idempotency_key = NULL WHERE tenant_id = ?")
                        .param(tenant.value())
                        .update()
                > 0;
    }

    /** Call it in the transaction that makes the group. */
    void finish(long key) {
        claim(key, "DELETE FROM task_uploads WHERE key = ? AND alive_at IS NOT NULL");
    }

    /** Does nothing once the upload has finished, so it is safe after a commit whose fate is unknown. */
    void discard(long key) {
        if (jdbc.sql("UPDATE task_uploads SET alive_at = NULL, idempotency_key = NULL WHERE key = ?")
                        .param(key)
                        .update()
                > 0) {
            delete(key);
        }
    }

    private void claim(long key, String statement) {
        if (jdbc.sql(statement).param(key).update() == 0) {
            throw Problem.conflict("This upload stalled for so long that it was given up. Send it again.");
        }
    }

    private void delete(long key) {
        boolean more = true;
        while (more) {
            more = items.deleteSome(key);
        }
        jdbc.sql("DELETE FROM task_uploads WHERE key = ?").param(key).update();
    }
}
