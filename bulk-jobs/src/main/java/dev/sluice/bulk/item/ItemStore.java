package dev.sluice.bulk.item;

import static java.util.Objects.requireNonNull;

import java.sql.ResultSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Writes a group's items once, and reads them back a page at a time, holding no connection in between. */
@Component
public class ItemStore {

    /** Which chunks a read is after. Each condition is about a chunk {@code c}. */
    public enum Filter {
        ALL("true"),
        /** Some item has no final outcome. */
        UNFINISHED("c.item_count > (SELECT count(*) " + OUTCOMES_OF_CHUNK + " AND o.status <> 'pending')"),
        /** Some item has a pending row. */
        RETRYING(hasRow("pending")),
        FAILED(hasRow("failed"));

        private final String condition;

        Filter(String condition) {
            this.condition = condition;
        }
    }

    private static final String OUTCOMES_OF_CHUNK = """
            FROM task_outcomes o WHERE o.group_key = c.group_key
            AND o.item_index >= c.first_index AND o.item_index < c.first_index + c.item_count""";
    private static final int PAGE_CHUNKS = 8;
    private static final int PAGE_BYTES = 256 * 1024;

    private final JdbcClient jdbc;
    private final TransactionTemplate transaction;

    ItemStore(JdbcClient jdbc, TransactionTemplate transaction) {
        this.jdbc = jdbc;
        this.transaction = transaction;
    }

    public void insert(long groupKey, List<Chunk> chunks) {
        jdbc.sql("INSERT INTO task_chunks SELECT ?, * FROM unnest(?::int[], ?::int[], ?::text[])")
                .params(
                        groupKey,
                        chunks.stream().mapToInt(Chunk::firstIndex).toArray(),
                        chunks.stream().mapToInt(Chunk::count).toArray(),
                        chunks.stream().map(Chunk::items).toArray(String[]::new))
                .update();
    }

    /** The next chunks from {@code fromIndex} on that pass the filter; empty at the end. */
    public ItemPage read(long groupKey, int fromIndex, Filter filter) {
        return byIndex(() -> {
            List<Chunk> chunks = jdbc.sql("""
                            SELECT first_index, item_count, items FROM (
                                SELECT *, sum(octet_length(items)) OVER (ORDER BY first_index) - octet_length(items) AS before
                                FROM (SELECT * FROM task_chunks c WHERE group_key = ? AND first_index >= ? AND %s
                                      ORDER BY first_index LIMIT %d) page) sized
                            WHERE before < %d ORDER BY first_index""".formatted(filter.condition, PAGE_CHUNKS, PAGE_BYTES))
                    .params(groupKey, fromIndex)
                    .query((row, n) -> new Chunk(row.getInt(1), row.getInt(2), row.getString(3)))
                    .list();
            return new ItemPage(chunks, outcomes(groupKey, chunks));
        });
    }

    /** The first index of the first chunk that {@link #read} would give. */
    public Optional<Integer> firstMatch(long groupKey, int fromIndex, Filter filter) {
        return byIndex(
                () -> jdbc.sql("SELECT first_index FROM task_chunks c WHERE group_key = ? AND first_index >= ? AND "
                                + filter.condition + " ORDER BY first_index LIMIT 1")
                        .params(groupKey, fromIndex)
                        .query((row, n) -> row.getInt(1))
                        .optional());
    }

    /** Deletes a slice of a group's items with their outcomes, and says whether there was any. */
    public boolean deleteSome(long groupKey) {
        return byIndex(() -> jdbc.sql("""
                        WITH gone AS (
                            DELETE FROM task_chunks WHERE group_key = :key AND first_index <= (
                                SELECT min(first_index) + 25000 FROM task_chunks WHERE group_key = :key)
                            RETURNING first_index, item_count),
                        outcomes AS (
                            DELETE FROM task_outcomes WHERE group_key = :key
                            AND item_index >= (SELECT min(first_index) FROM gone)
                            AND item_index < (SELECT max(first_index + item_count) FROM gone))
                        SELECT FROM gone LIMIT 1""").param("key", groupKey).query(ResultSet::next));
    }

    private Map<Integer, Outcome> outcomes(long groupKey, List<Chunk> chunks) {
        Map<Integer, Outcome> outcomes = new HashMap<>();
        // OFFSET 0 keeps the subquery a range scan for each chunk.
        jdbc.sql("""
                        SELECT o.* FROM (SELECT ?::bigint, * FROM unnest(?::int[], ?::int[])) c (group_key, first_index, item_count),
                        LATERAL (SELECT item_index, status, attempts, error_code, error, response, due_at, deferred_since
                                 %s OFFSET 0) o""".formatted(OUTCOMES_OF_CHUNK))
                .params(
                        groupKey,
                        chunks.stream().mapToInt(Chunk::firstIndex).toArray(),
                        chunks.stream().mapToInt(Chunk::count).toArray())
                .query(row -> {
                    outcomes.put(
                            row.getInt(1),
                            new Outcome(
                                    row.getInt(1),
                                    ItemStatus.valueOf(row.getString(2).toUpperCase(Locale.ROOT)),
                                    row.getInt(3),
                                    row.getString(4),
                                    row.getString(5),
                                    row.getString(6),
                                    row.getLong(7),
                                    row.getLong(8)));
                });
        return outcomes;
    }

    /** These tables grow faster than their statistics, which then tempt the planner to scan or sort a whole group. */
    private <T> T byIndex(Supplier<T> query) {
        return requireNonNull(transaction.execute(status -> {
            jdbc.sql("SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; SET LOCAL jit = off")
                    .update();
            return query.get();
        }));
    }

    private static String hasRow(String status) {
        return "(SELECT true " + OUTCOMES_OF_CHUNK + " AND o.status = '" + status + "' LIMIT 1)";
    }
}
