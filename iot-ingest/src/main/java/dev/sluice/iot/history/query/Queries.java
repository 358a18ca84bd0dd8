package dev.sluice.iot.history.query;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.access.Labels;
import dev.sluice.core.budget.RequestMemory;
import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.Durations;
import dev.sluice.core.wire.Hours;
import dev.sluice.core.wire.Times;
import dev.sluice.iot.device.catalog.Catalog;
import dev.sluice.iot.device.catalog.Catalogs;
import dev.sluice.iot.device.catalog.PointPattern;
import dev.sluice.iot.device.catalog.PointSelector;
import dev.sluice.iot.device.catalog.Viewer;
import dev.sluice.iot.device.catalog.VisiblePoint;
import dev.sluice.iot.history.PointHistories;
import dev.sluice.iot.history.PointHistory;
import dev.sluice.iot.history.PointProfiles;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntConsumer;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Runs a query whole before any of it is sent, so that a reply is never cut short by a limit. */
@Component
@ConditionalOnRole(Role.API)
public class Queries {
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

    /** What a query reads. {@code shown} get a column each. */
    private record Selected(List<VisiblePoint> shown, List<BucketFormula> formulas, List<PointPattern> unmatched) {

        List<VisiblePoint> all() {
            return Stream.concat(shown.stream(), formulas.stream().flatMap(BucketFormula::inputs))
                    .distinct()
                    .toList();
        }
    }

    public QueryResult run(Viewer viewer, QueryRequest request) {
        return run(select(viewer, request), request);
    }

    /** For points that have been chosen already. */
    public QueryResult run(List<VisiblePoint> points, QueryRequest request) {
        return run(new Selected(points, List.of(), List.of()), request);
    }

    /** Those that it would read. */
    public List<VisiblePoint> pointsOf(Viewer viewer, QueryRequest request) {
        return select(viewer, request).all();
    }

    /** Whether each of its names means something to the viewer. */
    public boolean findsAll(Viewer viewer, QueryRequest request) {
        Selected selected = select(viewer, request);
        return selected.unmatched().isEmpty()
                && selected.formulas().stream().allMatch(formula -> formula.fault() == null);
    }

    private Selected select(Viewer asking, QueryRequest request) {
        Viewer viewer = asking.choosing(Labels.check("labels", request.labels()));
        Catalog catalog = catalogs.fresh();
        List<BucketFormula> formulas = BucketFormula.parse(request.formulas(), catalog, viewer);
        if (!formulas.isEmpty()
                && requireNonNullElse(request.points(), List.of()).isEmpty()) {
            return new Selected(List.of(), formulas, List.of());
        }
        PointSelector selector = PointSelector.parse(request.points());
        List<VisiblePoint> shown = pointsOf(catalog, viewer, selector);
        return new Selected(shown, formulas, selector.unmatched(shown, catalog.labelsFor(viewer.tenant())));
    }

    private QueryResult run(Selected selected, QueryRequest request) {
        List<Aggregate> aggregates = Aggregate.parse(request.aggregates());
        ZoneId zone = Times.zone(request.timeZone());
        Optional<Holds.MaxGap> fixedGap = Optional.ofNullable(request.maxGap())
                .map(gap -> new Holds.MaxGap(
                        Durations.within("maxGap", gap, Duration.ofMillis(1), Duration.ofDays(3660))
                                .toMillis(),
                        true));
        List<VisiblePoint> points = selected.all();
        if (points.size() > MAX_POINTS) {
            throw Problem.invalid("points", "match more than " + MAX_POINTS + " points. Ask for fewer at once.");
        }
        long[] edges =
                edgesOf(request, zone, points.size() + selected.formulas().size());
        var slots = new Slots(edges, request.during() == null ? null : new Hours("during", request.during(), zone));
        int buckets = edges.length - 1;
        RequestMemory.hold(buckets * (200L + points.size() * (120L + 20L * aggregates.size())));

        long[] ids = points.stream().mapToLong(point -> point.id().value()).toArray();
        LongFunction<PointProfiles.Profile> profile = profiles.of(ids);
        LongFunction<PointHistory> history =
                histories.open(ids, edges[0], edges[buckets], aggregates.contains(Aggregate.INCREASE));
        EdgeRule rule =
                requireNonNullElse(request.edges(), request.during() == null ? EdgeRule.LAST : EdgeRule.INTERPOLATE);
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
            Aggregation read = values.read(edges[0], () -> new Aggregation(slots, rule, all, aggregates, limit));
            columns.add(new QueryResult.Column(point.deviceName(), point.name(), read.finish(now)));
        }
        flagIfPartial(columns, 0, edges[0], request.bucket(), zone);
        flagIfPartial(columns, buckets - 1, edges[buckets], request.bucket(), zone);
        List<Instant> starts = LongStream.of(edges)
                .limit(buckets)
                .mapToObj(Instant::ofEpochMilli)
                .toList();
        var shown = new ArrayList<>(columns.subList(0, selected.shown().size()));
        Map<VisiblePoint, QueryResult.Column> byPoint =
                IntStream.range(0, points.size()).boxed().collect(Collectors.toMap(points::get, columns::get));
        for (BucketFormula formula : selected.formulas()) {
            limit.accept((int) formula.inputs().count() * buckets * aggregates.size());
            shown.add(new QueryResult.Column(
                    null,
                    formula.name(),
                    IntStream.range(0, buckets)
                            .mapToObj(index -> formula.figuresOf(
                                    aggregates,
                                    input -> requireNonNull(byPoint.get(input))
                                            .buckets()
                                            .get(index)))
                            .toList()));
        }
        return new QueryResult(starts, zone, aggregates, shown, selected.unmatched());
    }

    private static void flagIfPartial(
            List<QueryResult.Column> columns, int index, long edge, @Nullable String bucket, ZoneId zone) {
        if (bucket != null && !BucketEdges.isStart(edge, bucket, zone)) {
            columns.forEach(column -> column.buckets().get(index).flags().add(Flag.PARTIAL));
        }
    }

    /** A point that has left its device's list is found by its whole name only. */
    private static List<VisiblePoint> pointsOf(Catalog catalog, Viewer viewer, PointSelector selector) {
        Stream<VisiblePoint> removed = selector.patterns().stream()
                .flatMap(pattern -> Stream.ofNullable(catalog.device(viewer.tenant(), requireNonNull(pattern.device())))
                        .filter(device -> viewer.sees(device)
                                && Labels.select(pattern.wantedLabels(), device.labelsFor(viewer.tenant())))
                        .flatMap(device -> Stream.ofNullable(
                                        device.removedPoints().get(pattern.point()))
                                .map(id -> viewer.pointOf(device, requireNonNull(pattern.point()), id))));
        return Stream.concat(catalog.select(viewer, selector), removed)
                .distinct()
                .limit(MAX_POINTS + 1)
                .sorted(VisiblePoint.BY_NAME)
                .toList();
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
