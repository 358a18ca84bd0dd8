package dev.sluice.bulk.item;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.bulk.IndexedQueries;
import dev.sluice.core.page.SearchText;
import java.sql.ResultSet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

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

        /** The chunks that hold a round's open items. Only the first round takes items that were never attempted. */
        public static Filter openIn(int round) {
            return round == 1 ? UNFINISHED : RETRYING;
        }
    }

    private static final String OUTCOMES_OF_CHUNK = """
            FROM task_outcomes o WHERE o.group_key = c.group_key
            AND o.item_index >= c.first_index AND o.item_index < c.first_index + c.item_count""";
    private static final int PAGE_CHUNKS = 8;
    private static final int PAGE_BYTES = 256 * 1024;
    private static final int READ_BYTES = 512 * 1024;

    private final JdbcClient jdbc;
    private final IndexedQueries queries;

    ItemStore(JdbcClient jdbc, IndexedQueries queries) {
        this.jdbc = jdbc;
        this.queries = queries;
    }

    public void insert(Map<Long, List<Chunk>> byGroup) {
        List<Chunk> chunks = byGroup.values().stream().flatMap(List::stream).toList();
        jdbc.sql("INSERT INTO task_chunks SELECT * FROM unnest(?::bigint[], ?::int[], ?::int[], ?::text[], ?::text[])")
                .params(
                        GroupKeys.ofEach(byGroup),
                        chunks.stream().mapToInt(Chunk::firstIndex).toArray(),
                        chunks.stream().mapToInt(Chunk::count).toArray(),
                        chunks.stream().map(Chunk::items).toArray(String[]::new),
                        chunks.stream().map(Chunk::sourceLines).toArray(String[]::new))
                .update();
    }

    /** The next chunks from {@code fromIndex} on that pass the filter; empty at the end. */
    public ItemPage read(long groupKey, int fromIndex, Filter filter) {
        return read(List.of(new ItemRange(groupKey, fromIndex, Integer.MAX_VALUE)), filter)
                .get(0);
    }

    /** The chunk that holds this item. */
    public ItemPage readAround(long groupKey, int index) {
        int first = jdbc.sql("SELECT max(first_index) FROM task_chunks WHERE group_key = ? AND first_index <= ?")
                .params(groupKey, index)
                .query((row, n) -> row.getInt(1))
                .single();
        return read(List.of(new ItemRange(groupKey, first, first + 1)), Filter.ALL)
                .get(0);
    }

    /** Like {@link #read}, from the first chunk whose JSON holds this text in any letter case. */
    public ItemPage search(long groupKey, int fromIndex, Filter filter, String text) {
        return queries.inTransaction(() -> jdbc.sql(
                                "SELECT first_index FROM task_chunks WHERE group_key = ? AND first_index >= ? AND items ~ ? ORDER BY first_index LIMIT 1")
                        .params(groupKey, fromIndex, SearchText.pattern(text))
                        .query((row, n) -> row.getInt(1))
                        .optional())
                .map(first -> read(groupKey, first, filter))
                .orElse(new ItemPage(List.of(), Map.of()));
    }

    /** The first page of each range, each of another group. It stops short of the last ranges rather than read too much. */
    public List<ItemPage> read(List<ItemRange> ranges, Filter filter) {
        return queries.inTransaction(() -> {
            Map<Long, List<Chunk>> chunks = chunks(ranges, filter);
            Map<Long, Map<Integer, Outcome>> outcomes = outcomes(chunks);
            return chunks.entrySet().stream()
                    .map(group -> new ItemPage(group.getValue(), outcomes.getOrDefault(group.getKey(), Map.of())))
                    .toList();
        });
    }

    /** Where to cut a range so that its front holds about so many items, counted from the first chunk that passes the filter. */
    public int cut(ItemRange range, Filter filter, int items) {
        return queries.inTransaction(() -> jdbc.sql("""
                SELECT first_index FROM task_chunks WHERE group_key = :groupKey AND first_index < :end AND first_index >= :items + (
                  SELECT first_index FROM task_chunks c WHERE group_key = :groupKey AND first_index >= :first AND first_index < :end
                  AND %s ORDER BY first_index LIMIT 1)
                ORDER BY first_index LIMIT 1""".formatted(filter.condition))
                .params(Map.of(
                        "groupKey", range.groupKey(), "first", range.first(), "end", range.end(), "items", items))
                .query((row, n) -> row.getInt(1))
                .optional()
                .orElse(range.end()));
    }

    /** Deletes some of a group's items with their outcomes, and says whether there was any. */
    public boolean deleteSome(long groupKey) {
        return queries.inTransaction(() -> jdbc.sql("""
                        WITH gone AS (
                            DELETE FROM task_chunks WHERE group_key = :key AND first_index <= (
                                SELECT min(first_index) + 25000 FROM task_chunks WHERE group_key = :key)
                            RETURNING first_index, item_count),
                        outcomes AS (
                            DELETE FROM task_outcomes WHERE group_key = :key
                            AND item_index >= (SELECT min(first_index) FROM gone)
                            AND item_index < (SELECT max(first_index + item_count) FROM gone)),
                digests AS (
                    DELETE FROM task_item_digests WHERE group_key = :key AND item_index >= (SELECT min(first_index) FROM gone)
                        AND item_index < (SELECT max(first_index + item_count) FROM gone))
                SELECT FROM gone LIMIT 1""").param("key", groupKey).query(ResultSet::next));
    }

    private Map<Long, List<Chunk>> chunks(List<ItemRange> ranges, Filter filter) {
        Map<Long, List<Chunk>> chunks = new LinkedHashMap<>();
        jdbc.sql("""
                SELECT key, first_index, item_count, items, source_lines FROM (
                  SELECT key, place, page.*, coalesce(sum(bytes) OVER (ORDER BY place RANGE BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), 0) AS earlier
                  FROM unnest(?::bigint[], ?::int[], ?::int[]) WITH ORDINALITY AS wanted (key, low, high, place) LEFT JOIN LATERAL (
                    SELECT * FROM (
                      SELECT *, sum(bytes) OVER (ORDER BY first_index) - bytes AS before FROM (
                        SELECT first_index, item_count, items, source_lines, octet_length(items) AS bytes FROM task_chunks c
                        WHERE group_key = key AND first_index >= low AND first_index < high AND %s
                        ORDER BY first_index LIMIT %d) next) sized
                    WHERE before < %d) page ON true) pages
                WHERE earlier < %d ORDER BY place, first_index""".formatted(filter.condition, PAGE_CHUNKS, PAGE_BYTES, READ_BYTES))
                .params(
                        ranges.stream().mapToLong(ItemRange::groupKey).toArray(),
                        ranges.stream().mapToInt(ItemRange::first).toArray(),
                        ranges.stream().mapToInt(ItemRange::end).toArray())
                .query(row -> {
                    List<Chunk> page = chunks.computeIfAbsent(row.getLong(1), key -> new ArrayList<>());
                    String items = row.getString(4);
                    if (items != null) {
                        page.add(new Chunk(
                                row.getInt(2), row.getInt(3), items, requireNonNullElse(row.getString(5), "")));
                    }
                });
        return chunks;
    }

    private Map<Long, Map<Integer, Outcome>> outcomes(Map<Long, List<Chunk>> byGroup) {
        List<Chunk> chunks = byGroup.values().stream().flatMap(List::stream).toList();
        Map<Long, Map<Integer, Outcome>> outcomes = new HashMap<>();
        // OFFSET 0 keeps the subquery a range scan for each chunk.
        jdbc.sql("""
                SELECT o.* FROM unnest(?::bigint[], ?::int[], ?::int[]) c (group_key, first_index, item_count),
                LATERAL (SELECT item_index, status, attempts, error_code, error, response, due_at, deferred_since, group_key, kept
                         %s OFFSET 0) o""".formatted(OUTCOMES_OF_CHUNK))
                .params(
                        GroupKeys.ofEach(byGroup),
                        chunks.stream().mapToInt(Chunk::firstIndex).toArray(),
                        chunks.stream().mapToInt(Chunk::count).toArray())
                .query(row -> {
                    outcomes.computeIfAbsent(row.getLong(9), key -> new HashMap<>())
                            .put(
                                    row.getInt(1),
                                    new Outcome(
                                            row.getInt(1),
                                            ItemStatus.valueOf(row.getString(2).toUpperCase(Locale.ROOT)),
                                            row.getInt(3),
                                            row.getString(4),
                                            row.getString(5),
                                            row.getString(6),
                                            row.getLong(7),
                                            row.getLong(8),
                                            row.getString(10)));
                });
        return outcomes;
    }

    private static String hasRow(String status) {
        return "(SELECT true " + OUTCOMES_OF_CHUNK + " AND o.status = '" + status + "' LIMIT 1)";
    }
}
