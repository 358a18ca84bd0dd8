package dev.sluice.iot.board;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.Durations;
import dev.sluice.iot.device.catalog.VisiblePoint;
import dev.sluice.iot.history.query.Flag;
import dev.sluice.iot.history.query.PointUnits;
import dev.sluice.iot.history.query.Queries;
import dev.sluice.iot.history.query.QueryRequest;
import dev.sluice.iot.history.query.QueryResult;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Works out a board's trends and use by day, with one query for all tiles of one kind and range. */
@Component
@ConditionalOnRole(Role.API)
class BoardCharts {

    private static final List<String> WIDTHS = List.of("5s", "15s", "1m", "5m", "15m", "1h", "6h");
    private static final int MOST_BUCKETS = 200;

    private final Queries queries;

    /** Streams have no turn among the requests, so they take turns here. */
    private final Semaphore turns = new Semaphore(2, true);

    BoardCharts(Queries queries) {
        this.queries = queries;
    }

    Map<Integer, BoardEvent.TileChart> of(BoardLayout layout, ZoneId zone) {
        var charts = new HashMap<Integer, BoardEvent.TileChart>();
        Map<BoardSettings.Tile, List<Integer>> alike = IntStream.range(
                        0, layout.tiles().size())
                .boxed()
                .filter(place -> layout.tiles().get(place).tile().range() != null)
                .collect(Collectors.groupingBy(place -> {
                    BoardSettings.Tile tile = layout.tiles().get(place).tile();
                    return new BoardSettings.Tile(tile.type(), null, null, tile.range());
                }));
        alike.forEach((kind, places) -> {
            List<VisiblePoint> points = places.stream()
                    .flatMap(place -> layout.tiles().get(place).points().stream())
                    .distinct()
                    .toList();
            QueryResult result = run(points, requestOf(kind, zone));
            places.forEach(place -> charts.put(
                    place,
                    new BoardEvent.TileChart(
                            result.starts(),
                            layout.tiles().get(place).points().stream()
                                    .map(point -> seriesOf(result.columns().get(points.indexOf(point))))
                                    .toList())));
        });
        return charts;
    }

    private QueryResult run(List<VisiblePoint> points, QueryRequest request) {
        turns.acquireUninterruptibly();
        try {
            return queries.run(points, request);
        } finally {
            turns.release();
        }
    }

    private static QueryRequest requestOf(BoardSettings.Tile kind, ZoneId zone) {
        Duration range = requireNonNull(kind.range());
        Instant now = InstallationTime.now();
        if (kind.type() == BoardSettings.TileType.USE) {
            ZonedDateTime end = LocalDate.ofInstant(now, zone).plusDays(1).atStartOfDay(zone);
            return request(
                    end.minusDays(range.toDays()).toInstant(),
                    end.toInstant(),
                    "1d",
                    zone,
                    List.of("increase", "integral", "coverage"));
        }
        String width = WIDTHS.stream()
                .filter(one -> range.dividedBy(Durations.parse(one)) <= MOST_BUCKETS)
                .findFirst()
                .orElseThrow();
        return request(now.minus(range), now, width, zone, List.of("timeAvg"));
    }

    private static QueryRequest request(Instant from, Instant to, String bucket, ZoneId zone, List<String> aggregates) {
        return new QueryRequest(
                null,
                from.toEpochMilli(),
                to.toEpochMilli(),
                bucket,
                zone.getId(),
                aggregates,
                null,
                null,
                null,
                null,
                null);
    }

    /** The use of a power or a flow is its value times hours, and that of a counter its increase. */
    private static BoardEvent.TileSeries seriesOf(QueryResult.Column column) {
        List<QueryResult.Bucket> buckets = column.buckets();
        String unit = buckets.get(buckets.size() - 1).unit();
        boolean isUse = buckets.get(0).figures().size() > 1;
        boolean byHours = isUse
                && unit != null
                && PointUnits.isNotCounted(unit)
                && buckets.stream().allMatch(bucket -> bucket.flags().contains(Flag.DOUBTFUL));
        var figures = new ArrayList<@Nullable Number>();
        var doubtful = new ArrayList<Integer>();
        for (QueryResult.Bucket bucket : buckets) {
            boolean isToday = figures.size() == buckets.size() - 1;
            boolean inDoubt = byHours
                    ? bucket.flags().contains(Flag.GAP)
                            || (!isToday
                                    && requireNonNull(bucket.figures().get(2)).doubleValue() < 0.99)
                    : isUse && bucket.isInDoubt();
            if (inDoubt) {
                doubtful.add(figures.size());
            }
            figures.add(Objects.equals(bucket.unit(), unit) ? bucket.figures().get(byHours ? 1 : 0) : null);
        }
        return new BoardEvent.TileSeries(
                figures, byHours ? PointUnits.timesHours(requireNonNull(unit)) : unit, doubtful);
    }
}
