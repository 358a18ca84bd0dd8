package dev.sluice.iot.history;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.budget.RequestMemory;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;

/** The blocks of a short range for a query's points, read for many points at once as their turns come. */
final class RangeBlocks {

    private static final int POINTS_AT_ONCE = 32;

    /** A point that has more reads its blocks by itself. */
    private static final int BYTES_OF_A_POINT = 256 << 10;

    /** A point with too many has one row, with no data. */
    private static final String PAGE = """
            SELECT point, %s FROM unnest(:points::bigint[], :froms::bigint[], :tos::bigint[]) AS wanted (point, low, high), LATERAL (
                SELECT first_at, last_at, times, CASE WHEN bytes <= %2$d THEN data END AS data FROM (
                    SELECT *, sum(length(data)) OVER () AS bytes, row_number() OVER () AS place FROM history_blocks
                    WHERE point_id = point AND first_at >= :dayStart AND first_at < :to AND first_at < high AND last_at >= low) sized
                WHERE bytes <= %2$d OR place = 1) b""".formatted(PackedBlock.COLUMNS, BYTES_OF_A_POINT);

    /** A point, and the times between which it is to be played. */
    record Wanted(long point, long from, long to) {}

    private final JdbcClient jdbc;
    private final List<Wanted> wanted;
    private final Map<Long, Integer> places = new HashMap<>();
    private final Map<Long, List<PackedBlock>> page = new HashMap<>();
    private int pageEnd;
    private long pageBytes;

    RangeBlocks(JdbcClient jdbc) {
        this.jdbc = jdbc;
        this.wanted = new ArrayList<>();
    }

    /** Points are to be asked for in the order in which they were added. */
    void add(Wanted one) {
        places.put(one.point(), wanted.size());
        wanted.add(one);
    }

    /** In time order. Null if it doesn't have all of that stretch. */
    @Nullable
    List<PackedBlock> of(long point, long from, long to) {
        Integer place = places.get(point);
        if (place == null
                || from < wanted.get(place).from()
                || to > wanted.get(place).to()) {
            return null;
        }
        if (place >= pageEnd) {
            pageEnd = Math.min(place + POINTS_AT_ONCE, wanted.size());
            read(wanted.subList(place, pageEnd));
        }
        return page.get(point);
    }

    private void read(List<Wanted> some) {
        page.clear();
        pageBytes = 0;
        some.forEach(one -> page.put(one.point(), new ArrayList<>()));
        jdbc.sql(PAGE)
                .param("points", some.stream().mapToLong(Wanted::point).toArray())
                .param("froms", some.stream().mapToLong(Wanted::from).toArray())
                .param("tos", some.stream().mapToLong(Wanted::to).toArray())
                .param(
                        "dayStart",
                        Day.of(some.stream().mapToLong(Wanted::from).min().orElseThrow())
                                .start())
                .param("to", some.stream().mapToLong(Wanted::to).max().orElseThrow())
                .query(this::keep);
        page.values().forEach(blocks -> blocks.sort(Comparator.comparingLong(PackedBlock::firstAt)));
    }

    private void keep(ResultSet row) throws SQLException {
        if (row.getBytes("data") == null) {
            page.remove(row.getLong("point"));
            return;
        }
        PackedBlock block = PackedBlock.of(row);
        requireNonNull(page.get(row.getLong("point"))).add(block);
        pageBytes += block.bytes();
        RequestMemory.holdAtLeast(pageBytes);
    }
}
