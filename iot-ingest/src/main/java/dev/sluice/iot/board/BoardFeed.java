package dev.sluice.iot.board;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.stream.EventStream;
import dev.sluice.iot.alarm.AlarmLog;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.device.catalog.Catalogs;
import dev.sluice.iot.device.catalog.Viewer;
import dev.sluice.iot.device.catalog.VisiblePoint;
import dev.sluice.iot.history.PointProfiles;
import dev.sluice.iot.pipeline.latest.LatestValues;
import dev.sluice.iot.value.Sample;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** One screen's events. Any failure ends its stream, and the screen then shows that it is out of date and connects again. */
final class BoardFeed implements EventStream.Source {

    private static final int ALARMS_IN_A_TILE = 21;
    private static final int TICKS_BETWEEN_LOOKS = 2;
    private static final int TICKS_BETWEEN_CHARTS = 60;

    /** What every feed works with. */
    @Component
    @ConditionalOnRole(Role.API)
    record FeedServices(
            Catalogs catalogs, LatestValues latest, PointProfiles profiles, AlarmLog alarms, BoardCharts charts) {}

    private final FeedServices with;
    private final Supplier<BoardStore.Board> board;
    private final Viewer viewer;
    private final ZoneId zone;
    private final AtomicBoolean due = new AtomicBoolean(true);
    private final Map<Integer, BoardEvent.TileValue> sent = new HashMap<>();
    private BoardLayout layout = new BoardLayout("", Map.of(), List.of());
    private List<VisiblePoint> points = List.of();
    private LongFunction<PointProfiles.Profile> profiles = point -> PointProfiles.Profile.UNKNOWN;
    private BoardEvent.@Nullable Layout sentLayout;
    private Map<Integer, List<BoardEvent.TileAlarm>> sentAlarms = Map.of();
    private boolean chartsDue;
    private long ticks;

    /** {@code board} throws once the board or the link has gone. */
    BoardFeed(FeedServices with, Supplier<BoardStore.Board> board, Viewer viewer, ZoneId zone) {
        this.with = with;
        this.board = board;
        this.viewer = viewer;
        this.zone = zone;
    }

    void tick() {
        due.set(true);
    }

    /** Charts follow in an event of their own, so that values never wait for them. */
    @Override
    public @Nullable BoardEvent poll() {
        if (chartsDue) {
            chartsDue = false;
            Map<Integer, BoardEvent.TileChart> charts = with.charts().of(layout, zone);
            return new BoardEvent(InstallationTime.now(), null, null, null, charts);
        }
        if (!due.getAndSet(false)) {
            return null;
        }
        boolean looks = ticks % TICKS_BETWEEN_LOOKS == 0;
        chartsDue = ticks++ % TICKS_BETWEEN_CHARTS == 0;
        BoardEvent.Layout newLayout = looks ? newLayout() : null;
        return new BoardEvent(InstallationTime.now(), newLayout, newValues(), looks ? newAlarms() : null, null);
    }

    private BoardEvent.@Nullable Layout newLayout() {
        BoardLayout next = BoardLayout.of(board.get(), viewer, with.catalogs().current());
        if (next.equals(layout) && !chartsDue) {
            return null;
        }
        layout = next;
        points = next.shownPoints();
        profiles = with.profiles()
                .of(points.stream().mapToLong(point -> point.id().value()).toArray());
        Map<VisiblePoint, Integer> places =
                IntStream.range(0, points.size()).boxed().collect(Collectors.toMap(points::get, place -> place));
        var shown = new BoardEvent.Layout(
                next.name(),
                next.labels(),
                points.stream()
                        .map(point -> new BoardEvent.TilePoint(
                                point.deviceName(),
                                point.name(),
                                profileOf(point).unit(),
                                profileOf(point).traits().states()))
                        .toList(),
                next.tiles().stream()
                        .map(placed -> new BoardEvent.ShownTile(
                                requireNonNull(placed.tile().type()),
                                placed.tile().title(),
                                placed.is(BoardSettings.TileType.ALARMS)
                                        ? List.of()
                                        : placed.points().stream()
                                                .map(point -> requireNonNull(places.get(point)))
                                                .toList(),
                                placed.more()))
                        .toList());
        chartsDue = true;
        if (shown.equals(sentLayout)) {
            return null;
        }
        sent.clear();
        sentAlarms = Map.of();
        sentLayout = shown;
        return shown;
    }

    private List<BoardEvent.TileValue> newValues() {
        Map<PointId, Sample> samples = with.latest().samplesOf(points);
        long now = InstallationTime.millis();
        var values = new ArrayList<BoardEvent.TileValue>();
        for (int place = 0; place < points.size(); place++) {
            Sample sample = samples.get(points.get(place).id());
            if (sample != null) {
                var value = new BoardEvent.TileValue(
                        place,
                        sample.value() instanceof String text ? Problem.shorten(text) : sample.value(),
                        Instant.ofEpochMilli(sample.at()),
                        sample.quality(),
                        now - sample.at() > profileOf(points.get(place)).quietMillis());
                if (!value.equals(sent.put(place, value))) {
                    values.add(value);
                }
            }
        }
        return values;
    }

    private @Nullable Map<Integer, List<BoardEvent.TileAlarm>> newAlarms() {
        var byTile = new HashMap<Integer, List<BoardEvent.TileAlarm>>();
        for (int place = 0; place < layout.tiles().size(); place++) {
            BoardLayout.PlacedTile tile = layout.tiles().get(place);
            if (tile.is(BoardSettings.TileType.ALARMS)) {
                byTile.put(
                        place,
                        with.alarms().active(viewer.tenant(), tile.points(), ALARMS_IN_A_TILE).stream()
                                .map(alarm -> new BoardEvent.TileAlarm(
                                        alarm.rule(),
                                        alarm.device(),
                                        alarm.point(),
                                        alarm.severity(),
                                        alarm.raisedAt(),
                                        alarm.acknowledgedAt() != null))
                                .toList());
            }
        }
        boolean same = byTile.equals(sentAlarms);
        sentAlarms = byTile;
        return same ? null : byTile;
    }

    private PointProfiles.Profile profileOf(VisiblePoint point) {
        return profiles.apply(point.id().value());
    }
}
