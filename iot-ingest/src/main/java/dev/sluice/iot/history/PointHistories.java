package dev.sluice.iot.history;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.value.ValueSettings;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Opens the history of many points for one query, with few statements for all that they have in common. */
@Component
@ConditionalOnRole({Role.API, Role.PIPELINE})
public class PointHistories {
    /** A counter is judged by many readings around its range. Other figures need only those beside it. */
    private static final int BLOCKS_AROUND_A_COUNTER = 3;

    /** Up to this, adding up a range's blocks is quicker than fetching its summaries. */
    private static final long SHORT_RANGE = Duration.ofDays(2).toMillis();

    private static final long NEAR = Duration.ofDays(1).toMillis();

    private static final String BEFORE = """
            SELECT point, min(first_at), count(*) FROM unnest(:points::bigint[]) point, LATERAL (
                SELECT first_at FROM history_blocks WHERE point_id = point AND first_at >= :dayStart AND first_at < :to
                ORDER BY first_at DESC LIMIT :blocks) found
            GROUP BY point""";

    private static final String AFTER = """
            SELECT point, max(last_at) + 1, count(*) FROM unnest(:points::bigint[]) point, LATERAL (
                SELECT last_at FROM history_blocks
                WHERE point_id = point AND first_at >= :dayStart AND first_at < :to AND last_at >= :from
                ORDER BY first_at LIMIT :blocks) found
            GROUP BY point""";

    /** How far some blocks reach from a range, and whether they are all that there are on that side. */
    record Reach(long at, int blocks, boolean exhausted) {

        static Reach none(long at) {
            return new Reach(at, 0, true);
        }
    }

    private final JdbcClient jdbc;
    private final TransactionTemplate transactions;
    private final HistoryReader reader;
    private final ValueSettings settings;

    PointHistories(JdbcClient jdbc, TransactionTemplate transactions, HistoryReader reader, ValueSettings settings) {
        this.jdbc = jdbc;
        this.transactions = transactions;
        this.reader = reader;
        this.settings = settings;
    }

    /** Staged values are read before blocks, so a compaction in between can't hide one. */
    public LongFunction<PointHistory> open(long[] points, long from, long to, boolean counting) {
        StagedValues staged = requireNonNull(transactions.execute(status -> new StagedValues(jdbc, points)));
        Map<Long, CorrectedSpans> corrected = CorrectedSpans.of(jdbc, points);
        long start = Quarter.startOf(from);
        int around = counting ? BLOCKS_AROUND_A_COUNTER : 1;
        Map<Long, Reach> before =
                nearFirst(points, (some, far) -> reach(BEFORE, some, far ? earliest() : start - NEAR, start, around));
        Map<Long, Reach> after = to + NEAR >= latest()
                ? reach(AFTER, points, to, latest(), around)
                : nearFirst(points, (some, far) -> reach(AFTER, some, to, far ? latest() : to + NEAR, around));
        var blocks = new RangeBlocks(jdbc);
        var histories = new HashMap<Long, PointHistory>();
        for (long point : points) {
            var history = new PointHistory(
                    this,
                    new PointId(point),
                    staged.of(point),
                    blocks,
                    corrected.getOrDefault(point, CorrectedSpans.NONE),
                    before.getOrDefault(point, Reach.none(start)),
                    after.getOrDefault(point, Reach.none(to)));
            histories.put(point, history);
            if (!counting && to - from <= SHORT_RANGE) {
                history.readWithOthers(start - NEAR, to + NEAR);
            }
        }
        return point -> requireNonNull(histories.get(point));
    }

    Reach before(PointId point, long at, int blocks) {
        return reach(BEFORE, new long[] {point.value()}, earliest(), at, blocks)
                .getOrDefault(point.value(), Reach.none(at));
    }

    HistoryReader reader() {
        return reader;
    }

    /** A day's quarter hours, of which those from {@code until} on may be out of date. */
    record Summary(Day day, long until, Supplier<List<Quarter>> quarters) {}

    List<Summary> summaries(PointId point, long firstDay, long lastDay, int most) {
        return jdbc.sql("""
                SELECT day, from_at, data FROM history_summaries LEFT JOIN history_unsummarized USING (point_id, day)
                WHERE point_id = ? AND day BETWEEN ? AND ? ORDER BY day LIMIT ?""")
                .params(point.value(), (int) firstDay, (int) lastDay, most)
                .query((row, n) -> {
                    var day = new Day(row.getLong(1));
                    byte[] data = row.getBytes(3);
                    return new Summary(
                            day,
                            requireNonNullElse(row.getObject(2, Long.class), day.end()),
                            () -> Quarter.decode(data));
                })
                .list();
    }

    long earliest() {
        return settings.earliestAt(InstallationTime.millis());
    }

    long latest() {
        return settings.latestAt(InstallationTime.millis()) + 1;
    }

    /** Looking in every day's partition is slow, and only points that the nearest day leaves in doubt need it. */
    private static Map<Long, Reach> nearFirst(long[] points, BiFunction<long[], Boolean, Map<Long, Reach>> search) {
        Map<Long, Reach> found = search.apply(points, false);
        long[] doubtful = LongStream.of(points)
                .filter(point -> !found.containsKey(point) || found.get(point).exhausted())
                .toArray();
        if (doubtful.length > 0) {
            found.putAll(search.apply(doubtful, true));
        }
        return found;
    }

    private Map<Long, Reach> reach(String sql, long[] points, long from, long to, int blocks) {
        var found = new HashMap<Long, Reach>();
        jdbc.sql(sql)
                .param("points", points)
                .param("dayStart", Day.of(from).start())
                .param("from", from)
                .param("to", to)
                .param("blocks", blocks)
                .query(row -> {
                    found.put(row.getLong(1), new Reach(row.getLong(2), row.getInt(3), row.getInt(3) < blocks));
                });
        return found;
    }
}
