package dev.sluice.iot.board;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.iot.alarm.Severity;
import dev.sluice.iot.value.Quality;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What has changed on a board. One comes each second, so that a screen knows that what it shows is live. The maps are by a tile's place. */
@JsonInclude(JsonInclude.Include.NON_NULL)
record BoardEvent(
        Instant now,
        @Nullable Layout layout,
        @Nullable List<TileValue> values,
        @Nullable Map<Integer, List<TileAlarm>> alarms,
        @Nullable Map<Integer, TileChart> charts) {

    /** Values and tiles name a point by its place in {@code points}. */
    record Layout(String name, Map<String, String> labels, List<TilePoint> points, List<ShownTile> tiles) {}

    record TilePoint(
            String device,
            String point,
            @Nullable String unit,
            @Nullable String states) {}

    record ShownTile(BoardSettings.TileType type, @Nullable String title, List<Integer> points, boolean more) {}

    /** It is {@code stale} once the next is overdue. */
    record TileValue(int point, @Nullable Object value, Instant at, Quality quality, boolean stale) {}

    record TileAlarm(
            String rule,
            String device,
            @Nullable String point,
            Severity severity,
            Instant raisedAt,
            boolean acknowledged) {}

    /** {@code series} are in the order of the tile's points. */
    record TileChart(List<Instant> at, List<TileSeries> series) {}

    /** {@code doubtful} are the places of the figures that can't be relied on. */
    record TileSeries(
            List<@Nullable Number> figures, @Nullable String unit, List<Integer> doubtful) {}
}
