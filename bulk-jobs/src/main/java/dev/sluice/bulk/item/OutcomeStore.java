package dev.sluice.bulk.item;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Records outcomes. An item's first final outcome stands. */
@Component
public class OutcomeStore {

    private static final String UNLESS_FINAL = """
            ON CONFLICT (group_key, item_index) DO UPDATE
            SET (status, attempts, error_code, error, response, due_at, deferred_since, kept, failed_attempts) = (
                excluded.status, greatest(o.attempts, excluded.attempts), excluded.error_code, excluded.error, excluded.response,
                excluded.due_at, excluded.deferred_since, excluded.kept,
                CASE WHEN excluded.failed_attempts IS NULL OR excluded.due_at = o.due_at THEN o.failed_attempts
                     WHEN jsonb_array_length(o.failed_attempts) >= 100 THEN (o.failed_attempts - 0) || excluded.failed_attempts
                     ELSE coalesce(o.failed_attempts, '[]') || excluded.failed_attempts END)
            WHERE o.status = 'pending' RETURNING group_key, item_index""";

    private final JdbcClient jdbc;

    OutcomeStore(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    /** Safe to repeat. {@code byGroup} holds no item twice. Returns the outcomes that it stored. */
    public Map<Long, List<Outcome>> write(Map<Long, List<Outcome>> byGroup) {
        Set<Map.Entry<Long, Integer>> written = insert(byGroup, UNLESS_FINAL)
                .query((row, n) -> Map.entry(row.getLong(1), row.getInt(2)))
                .set();
        Map<Long, List<Outcome>> stored = new HashMap<>();
        byGroup.forEach((key, outcomes) -> stored.put(
                key,
                outcomes.stream()
                        .filter(outcome -> written.contains(Map.entry(key, outcome.index())))
                        .toList()));
        return stored;
    }

    /** Cheaper than {@link #write}, but throws a {@code DuplicateKeyException} if an item has been attempted before. */
    public Map<Long, List<Outcome>> writeFirst(Map<Long, List<Outcome>> byGroup) {
        insert(byGroup, "").update();
        return byGroup;
    }

    private JdbcClient.StatementSpec insert(Map<Long, List<Outcome>> byGroup, String onConflict) {
        List<Outcome> all = byGroup.values().stream().flatMap(List::stream).toList();
        return jdbc.sql("""
                INSERT INTO task_outcomes AS o
                SELECT key, index, status::item_status, attempts, code, error, response, nullif(due, 0), nullif(deferred, 0),
                    CASE WHEN code IS NOT NULL AND (attempts > 0 OR status = 'pending')
                        THEN jsonb_build_array(jsonb_build_object('at', now(), 'errorCode', code, 'error', left(error, 300))) END, kept
                FROM unnest(?::bigint[], ?::int[], ?::text[], ?::int[], ?::text[], ?::text[], ?::text[], ?::bigint[], ?::bigint[], ?::text[])
                     AS new (key, index, status, attempts, code, error, response, due, deferred, kept)
                """ + onConflict)
                .params(
                        GroupKeys.ofEach(byGroup),
                        all.stream().mapToInt(Outcome::index).toArray(),
                        all.stream().map(outcome -> outcome.status().stored).toArray(String[]::new),
                        all.stream().mapToInt(Outcome::attempts).toArray(),
                        all.stream().map(Outcome::errorCode).toArray(String[]::new),
                        all.stream().map(Outcome::error).toArray(String[]::new),
                        all.stream().map(Outcome::response).toArray(String[]::new),
                        all.stream().mapToLong(Outcome::dueAt).toArray(),
                        all.stream().mapToLong(Outcome::deferredSince).toArray(),
                        all.stream().map(Outcome::kept).toArray(String[]::new));
    }

    /** Makes a group's failed items pending again, with fresh attempts, and counts them. Invalid rows had none, and stay failed. */
    public int reopenFailed(long groupKey) {
        return jdbc.sql("""
                        UPDATE task_outcomes SET status = 'pending', attempts = 0, due_at = NULL, deferred_since = NULL
                        WHERE group_key = ? AND status = 'failed' AND attempts > 0""").param(groupKey).update();
    }

    /** Items that were never attempted have no row, and need none. */
    public void cancelPending(long groupKey) {
        jdbc.sql("UPDATE task_outcomes SET status = 'cancelled' WHERE group_key = ? AND status = 'pending'")
                .param(groupKey)
                .update();
    }
}
