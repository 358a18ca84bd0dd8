package dev.sluice.iot.history;

import static java.util.Objects.requireNonNull;

import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.SeriesCodec;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Merges samples into the blocks of one day's partition. Callers hold the compactor's lock. */
final class BlockStore {

    /** Bounds how many old blocks are in memory at once. */
    private static final int EDITS_PER_WRITE = 256;

    private final JdbcClient jdbc;
    private final String table;
    private final DamagedHistory damaged;

    BlockStore(JdbcClient jdbc, Day day, DamagedHistory damaged) {
        this.damaged = damaged;
        this.jdbc = jdbc;
        this.table = day.table();
    }

    /** Each list is in time order, with no time twice. */
    void add(Map<Long, List<Sample>> byPoint) {
        Map<Long, List<BlockSpan>> neighbours = neighbours(byPoint);
        var edits = new ArrayList<BlockEdit>();
        byPoint.forEach((point, samples) ->
                edits.addAll(BlockEdit.plan(point, neighbours.getOrDefault(point, List.of()), samples)));
        for (int start = 0; start < edits.size(); start += EDITS_PER_WRITE) {
            apply(edits.subList(start, Math.min(start + EDITS_PER_WRITE, edits.size())));
        }
    }

    private Map<Long, List<BlockSpan>> neighbours(Map<Long, List<Sample>> byPoint) {
        return jdbc
                .sql("""
                SELECT block.* FROM unnest(?::bigint[], ?::bigint[], ?::bigint[]) AS new (point, earliest, latest), LATERAL (
                    (SELECT point_id, first_at, last_at, count FROM %1$s
                     WHERE point_id = point AND first_at <= earliest ORDER BY first_at DESC LIMIT 1)
                    UNION ALL
                    SELECT point_id, first_at, last_at, count FROM %1$s
                    WHERE point_id = point AND first_at > earliest AND first_at <= latest) block
                ORDER BY first_at""".formatted(table))
                .param(byPoint.keySet().stream().mapToLong(Long::longValue).toArray())
                .param(byPoint.values().stream().mapToLong(BlockStore::firstAt).toArray())
                .param(byPoint.values().stream().mapToLong(BlockStore::lastAt).toArray())
                .query((row, n) -> spanOf(row))
                .list()
                .stream()
                .collect(Collectors.groupingBy(BlockSpan::point));
    }

    private void apply(List<BlockEdit> edits) {
        Map<BlockSpan, byte[]> stored = read(
                edits.stream().flatMap(edit -> Stream.ofNullable(edit.into())).toList());
        var replaced = new ArrayList<BlockSpan>();
        var written = new LinkedHashMap<BlockSpan, byte[]>();
        for (BlockEdit edit : edits) {
            List<Sample> samples = edit.samples();
            BlockSpan into = edit.into();
            if (into != null) {
                List<Sample> held = damaged.decode(
                                "The block " + into, requireNonNull(stored.get(into)), SeriesCodec::decode)
                        .orElse(List.of());
                samples = Series.merge(held, samples);
                if (samples.size() == held.size()) {
                    continue;
                }
                replaced.add(into);
            }
            for (List<Sample> block : Series.split(samples)) {
                written.put(
                        new BlockSpan(edit.point(), firstAt(block), lastAt(block), block.size()),
                        SeriesCodec.encode(block));
            }
        }
        if (!replaced.isEmpty()) {
            withKeys(
                            "DELETE FROM " + table
                                    + " USING unnest(?::bigint[], ?::bigint[]) AS old (point, at) WHERE point_id = point AND first_at = at",
                            replaced)
                    .update();
        }
        withKeys(
                        "INSERT INTO " + table
                                + " SELECT * FROM unnest(?::bigint[], ?::bigint[], ?::bigint[], ?::int[], ?::bytea[])",
                        written.keySet())
                .param(written.keySet().stream().mapToLong(BlockSpan::lastAt).toArray())
                .param(written.keySet().stream().mapToInt(BlockSpan::count).toArray())
                .param((Object) written.values().toArray(byte[][]::new))
                .update();
    }

    private Map<BlockSpan, byte[]> read(List<BlockSpan> blocks) {
        var stored = new HashMap<BlockSpan, byte[]>();
        if (!blocks.isEmpty()) {
            withKeys(
                            "SELECT block.* FROM unnest(?::bigint[], ?::bigint[]) AS old (point, at) JOIN " + table
                                    + " block ON point_id = point AND first_at = at",
                            blocks)
                    .query(row -> {
                        stored.put(spanOf(row), row.getBytes("data"));
                    });
        }
        return stored;
    }

    private JdbcClient.StatementSpec withKeys(String sql, Collection<BlockSpan> blocks) {
        return jdbc.sql(sql)
                .param(blocks.stream().mapToLong(BlockSpan::point).toArray())
                .param(blocks.stream().mapToLong(BlockSpan::firstAt).toArray());
    }

    private static BlockSpan spanOf(ResultSet row) throws SQLException {
        return new BlockSpan(
                row.getLong("point_id"), row.getLong("first_at"), row.getLong("last_at"), row.getInt("count"));
    }

    private static long firstAt(List<Sample> samples) {
        return samples.get(0).at();
    }

    private static long lastAt(List<Sample> samples) {
        return samples.get(samples.size() - 1).at();
    }
}
