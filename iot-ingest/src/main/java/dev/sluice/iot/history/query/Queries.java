package dev.sluice.iot.history.query;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.budget.RequestMemory;
import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.Durations;
import dev.sluice.core.wire.Times;
import dev.sluice.iot.device.catalog.Catalog;
import dev.sluice.iot.device.catalog.Catalogs;
import dev.sluice.iot.device.catalog.PointSelector;
import dev.sluice.iot.device.catalog.VisiblePoint;
import dev.sluice.iot.history.PointHistories;
import dev.sluice.iot.history.PointHistory;
import dev.sluice.iot.history.PointProfiles;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.IntConsumer;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Runs a query whole before any of it is sent, so that a reply is never cut short by a limit. */
@Component
@ConditionalOnRole(Role.API)
class Queries {
    private static final int MAX_POINTS = 1000;
    private static final int MAX_ITEMS = 200_000;
    private static final long MAX_SAMPLES = 200_000_000;

    private final Catalogs catalogs;
    private final PointHistories histories;
    private final PointProfiles profiles;

    Queries(Catalogs catalogs, PointHistories histories, PointProfiles profiles) {
        this.catalogs = catalogs;
        this.histories = histories;
        this.profiles = profiles;
    }

    QueryResult run(TenantId tenant, QueryRequest request) {
        PointSelector selector = PointSelector.parse(request.points());
        List<Aggregate> aggregates = Aggregate.parse(request.aggregates());
        ZoneId zone = Times.zone(request.timeZone());
        Optional<Holds.MaxGap> fixedGap = Optional.ofNullable(request.maxGap())
                .map(gap -> new Holds.MaxGap(
                        Durations.within("maxGap", gap, Duration.ofMillis(1), Duration.ofDays(3660))
                                .toMillis(),
                        true));
        Catalog catalog = catalogs.fresh();
        List<VisiblePoint> points = pointsOf(catalog, tenant, selector);
        long[] edges = edgesOf(request, zone, points.size());
        int buckets = edges.length - 1;
        RequestMemory.hold(buckets * (200L + points.size() * (120L + 20L * aggregates.size())));

        long[] ids = points.stream().mapToLong(point -> point.id().value()).toArray();
        LongFunction<PointProfiles.Profile> profile = profiles.of(ids);
        LongFunction<PointHistory> history =
                histories.open(ids, edges[0], edges[buckets], aggregates.contains(Aggregate.INCREASE));
        EdgeRule rule = requireNonNullElse(request.edges(), EdgeRule.LAST);
        IntConsumer limit = new SampleLimit();
        long now = InstallationTime.millis();
        var columns = new ArrayList<QueryResult.Column>();
        for (VisiblePoint point : points) {
            PointProfiles.Profile known = profile.apply(point.id().value());
            PointHistory values = history.apply(point.id().value());
            var all = new PointFacts(
                    known.unit(),
                    known.traits(),
                    fixedGap.orElse(new Holds.MaxGap(known.quietMillis(), false)),
                    values.seams());
            Aggregation read = values.read(edges[0], () -> new Aggregation(edges, rule, all, aggregates, limit));
            columns.add(new QueryResult.Column(point, read.finish(now)));
        }
        flagIfPartial(columns, 0, edges[0], request.bucket(), zone);
        flagIfPartial(columns, buckets - 1, edges[buckets], request.bucket(), zone);
        List<Instant> starts = LongStream.of(edges)
                .limit(buckets)
                .mapToObj(Instant::ofEpochMilli)
                .toList();
        return new QueryResult(starts, zone, aggregates, columns, selector.unmatched(points));
    }

    private static void flagIfPartial(
            List<QueryResult.Column> columns, int index, long edge, @Nullable String bucket, ZoneId zone) {
        if (bucket != null && !BucketEdges.isStart(edge, bucket, zone)) {
            columns.forEach(column -> column.buckets().get(index).flags().add(Flag.PARTIAL));
        }
    }

    /** A point that has left its device's list is found by its whole name only. */
    private static List<VisiblePoint> pointsOf(Catalog catalog, TenantId tenant, PointSelector selector) {
        Stream<VisiblePoint> removed = selector.patterns().stream()
                .flatMap(pattern -> Stream.ofNullable(catalog.device(tenant, requireNonNull(pattern.device())))
                        .flatMap(device -> Stream.ofNullable(
                                        device.removedPoints().get(pattern.point()))
                                .map(id -> new VisiblePoint(
                                        id, device.id(), device.nameFor(tenant), requireNonNull(pattern.point())))));
        List<VisiblePoint> points = Stream.concat(catalog.select(tenant, selector), removed)
                .distinct()
                .limit(MAX_POINTS + 1)
                .sorted(Comparator.comparing(VisiblePoint::deviceName).thenComparing(VisiblePoint::name))
                .toList();
        if (points.size() > MAX_POINTS) {
            throw Problem.invalid("points", "match more than " + MAX_POINTS + " points. Ask for fewer at once.");
        }
        return points;
    }

    private static long[] edgesOf(QueryRequest request, ZoneId zone, int points) {
        int most = MAX_ITEMS / Math.max(1, points);
        long[] edges = BucketEdges.of(request.fromMillis(), request.toMillis(), request.bucket(), zone, most);
        if (edges.length - 1 > most) {
            throw Problem.invalid(
                    "bucket",
                    "gives more than " + MAX_ITEMS
                            + " buckets for all points together. Use a longer bucket, a shorter range or fewer points.");
        }
        return edges;
    }

    /** Keeps one query from holding a core for minutes. */
    private static final class SampleLimit implements IntConsumer {
        private long samples;

        @Override
        public void accept(int more) {
            samples += more;
            if (samples > MAX_SAMPLES) {
                throw Problem.tooLarge(
                        "This query reads more than " + MAX_SAMPLES / 1_000_000
                                + " million values one by one. Use buckets of whole quarter hours, a shorter range or fewer points.");
            }
        }
    }
}
