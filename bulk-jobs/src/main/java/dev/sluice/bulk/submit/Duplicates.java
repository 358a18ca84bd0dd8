package dev.sluice.bulk.submit;

import dev.sluice.bulk.ExactJson;
import dev.sluice.bulk.item.Chunk;
import dev.sluice.bulk.item.ItemFields;
import dev.sluice.bulk.item.Outcome;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.codec.digest.DigestUtils;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Finds the items that repeat an earlier one's {@code uniqueBy} field. PostgreSQL does it, since a group may not fit in memory. */
@Component
class Duplicates {

    private final JdbcClient jdbc;

    Duplicates(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    /** Keeps a digest of each valid item's field. */
    void note(long key, ItemBatch batch) {
        String field = batch.uniqueBy();
        if (field == null) {
            return;
        }
        Set<Integer> invalid = batch.invalid().stream().map(Outcome::index).collect(Collectors.toSet());
        var digests = new LinkedHashMap<Integer, String>();
        for (Chunk chunk : batch.chunks()) {
            List<String> lines = chunk.lines();
            IntStream.range(chunk.firstIndex(), chunk.endIndex())
                    .filter(index -> !invalid.contains(index))
                    .forEach(index -> digests.put(
                            index,
                            DigestUtils.sha256Hex(ItemFields.recordOf(
                                            ExactJson.parseOrQuote(lines.get(index - chunk.firstIndex())), field))
                                    .substring(0, 32)));
        }
        jdbc.sql("INSERT INTO task_item_digests SELECT ?, * FROM unnest(?::int[], ?::uuid[])")
                .params(
                        key,
                        digests.keySet().stream().mapToInt(Integer::intValue).toArray(),
                        digests.values().toArray(String[]::new))
                .update();
    }

    /** Fails the repeats from an index on, and returns how many there are. They spend no attempt, so no later round takes them. */
    int fail(long key, String field, int fromIndex) {
        return jdbc.sql("""
                INSERT INTO task_outcomes (group_key, item_index, status, attempts, error_code, error)
                SELECT group_key, item_index, 'failed', 0, 'duplicate', :field || ' repeats that of item ' || first FROM task_item_digests d, LATERAL (
                    SELECT min(item_index) AS first FROM task_item_digests WHERE (group_key, digest) = (d.group_key, d.digest)) earliest
                WHERE group_key = :key AND item_index >= :from AND item_index > first""")
                .params(Map.of("key", key, "field", field, "from", fromIndex))
                .update();
    }
}
