package dev.sluice.iot.history;

import static java.util.Objects.requireNonNull;

import dev.sluice.iot.value.SampleColumns;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Merges samples into the blocks of one day. Callers hold the compactor's lock. */
final class BlockStore {

    /** Bounds how many old blocks are in memory at once. */
    private static final int EDITS_PER_WRITE = 256;

    private static final String OLD = "unnest(:points::bigint[], :firsts::bigint[]) AS old (point, at)";

    private final JdbcClient jdbc;
    private final Day day;
    private final String table;
    private final DamagedHistory damaged;

    /** {@code table} is the partition that holds the day. */
    BlockStore(JdbcClient jdbc, Day day, String table, DamagedHistory damaged) {
        this.damaged = damaged;
        this.jdbc = jdbc;
        this.day = day;
        this.table = table;
    }

    /** Each series is settled. */
    void add(Map<Long, SampleColumns> byPoint) {
        edit(byPoint, Series::merge);
    }

    /** Takes out a point's samples with the times of these, which are settled. */
    void remove(long point, SampleColumns samples) {
        edit(Map.of(point, samples), Series::without);
        jdbc.sql("""
  INSERT INTO history_unsummarized AS known VALUES (?, ?, ?, now())
  ON CONFLICT (point_id, day) DO UPDATE SET from_at = least(known.from_at, excluded.from_at)""").params(point, day.number(), samples.at(0)).update();
    }

    private void edit(Map<Long, SampleColumns> byPoint, BinaryOperator<SampleColumns> change) {
        Map<Long, List<BlockSpan>> neighbours = neighbours(byPoint);
        var edits = new ArrayList<BlockEdit>();
        byPoint.forEach((point, samples) ->
                edits.addAll(BlockEdit.plan(point, neighbours.getOrDefault(point, List.of()), samples)));
        for (int start = 0; start < edits.size(); start += EDITS_PER_WRITE) {
            apply(edits.subList(start, Math.min(start + EDITS_PER_WRITE, edits.size())), change);
        }
    }

    private Map<Long, List<BlockSpan>> neighbours(Map<Long, SampleColumns> byPoint) {
        return jdbc
                .sql("""
                SELECT block.* FROM unnest(?::bigint[], ?::bigint[], ?::bigint[]) AS new (point, earliest, latest), LATERAL (
                    (SELECT point_id, first_at, last_at, count FROM %1$s
                     WHERE point_id = point AND first_at BETWEEN ? AND earliest ORDER BY first_at DESC LIMIT 1)
                    UNION ALL
                    SELECT point_id, first_at, last_at, count FROM %1$s
                    WHERE point_id = point AND first_at > earliest AND first_at <= latest) block
                ORDER BY first_at""".formatted(table))
                .param(byPoint.keySet().stream().mapToLong(Long::longValue).toArray())
                .param(byPoint.values().stream()
                        .mapToLong(samples -> samples.at(0))
                        .toArray())
                .param(byPoint.values().stream().mapToLong(Series::lastAt).toArray())
                .param(day.start())
                .query((row, n) -> spanOf(row))
                .list()
                .stream()
                .collect(Collectors.groupingBy(BlockSpan::point));
    }

    private void apply(List<BlockEdit> edits, BinaryOperator<SampleColumns> change) {
        Map<BlockSpan, PackedBlock> stored = read(
                edits.stream().flatMap(edit -> Stream.ofNullable(edit.into())).toList());
        var replaced = new ArrayList<BlockSpan>();
        var written = new NewBlocks();
        for (BlockEdit edit : edits) {
            BlockSpan into = edit.into();
            SampleColumns held = into == null ? new SampleColumns() : decode(into, requireNonNull(stored.get(into)));
            SampleColumns samples = change.apply(held, edit.samples());
            if (samples.size() == held.size()) {
                continue;
            }
            if (into != null) {
                replaced.add(into);
            }
            Series.split(samples).forEach(block -> written.add(edit.point(), block));
        }
        if (!replaced.isEmpty()) {
            withKeys("DELETE FROM " + table + " USING " + OLD + " WHERE point_id = point AND first_at = at", replaced)
                    .update();
        }
        written.insert(jdbc, table, day);
    }

    private SampleColumns decode(BlockSpan span, PackedBlock block) {
        return damaged.decode("The block " + span, block.data(), data -> block.decode())
                .orElseGet(SampleColumns::new);
    }

    private Map<BlockSpan, PackedBlock> read(List<BlockSpan> blocks) {
        var stored = new HashMap<BlockSpan, PackedBlock>();
        if (!blocks.isEmpty()) {
            withKeys(
                            "SELECT point_id, count, " + PackedBlock.COLUMNS + " FROM " + OLD + " JOIN " + table
                                    + " b ON point_id = point AND first_at = at",
                            blocks)
                    .param("dayStart", day.start())
                    .param("to", day.end())
                    .query(row -> {
                        stored.put(spanOf(row), PackedBlock.of(row));
                    });
        }
        return stored;
    }

    private JdbcClient.StatementSpec withKeys(String sql, List<BlockSpan> blocks) {
        return jdbc.sql(sql)
                .param("points", blocks.stream().mapToLong(BlockSpan::point).toArray())
                .param("firsts", blocks.stream().mapToLong(BlockSpan::firstAt).toArray());
    }

    private static BlockSpan spanOf(ResultSet row) throws SQLException {
        return new BlockSpan(
                row.getLong("point_id"), row.getLong("first_at"), row.getLong("last_at"), row.getInt("count"));
    }
}
