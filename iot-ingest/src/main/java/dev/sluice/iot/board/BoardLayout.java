package dev.sluice.iot.board;

import static java.util.Objects.requireNonNull;

import dev.sluice.iot.device.catalog.Catalog;
import dev.sluice.iot.device.catalog.PointSelector;
import dev.sluice.iot.device.catalog.Viewer;
import dev.sluice.iot.device.catalog.VisiblePoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A board's tiles with the points that they show to one viewer. */
record BoardLayout(String name, Map<String, String> labels, List<PlacedTile> tiles) {

    private static final int POINTS_IN_A_CHART = 6;
    private static final int POINTS_IN_A_VALUE_TILE = 12;
    private static final int POINTS_IN_A_TABLE = 500;
    private static final int POINTS_ON_A_BOARD = 2000;
    private static final int POINTS_FOR_ALARMS = 50_000;

    /** {@code more} says that it matches more points than it shows. */
    record PlacedTile(BoardSettings.Tile tile, List<VisiblePoint> points, boolean more) {
        boolean is(BoardSettings.TileType type) {
            return tile.type() == type;
        }
    }

    static BoardLayout of(BoardStore.Board board, Viewer viewer, Catalog catalog) {
        var tiles = new ArrayList<PlacedTile>();
        int room = POINTS_ON_A_BOARD;
        int roomForAlarms = POINTS_FOR_ALARMS;
        for (BoardSettings.Tile tile : board.settings().seenBy(viewer, catalog).allTiles()) {
            boolean ofAlarms = tile.type() == BoardSettings.TileType.ALARMS;
            int most = switch (requireNonNull(tile.type())) {
                case ALARMS -> roomForAlarms;
                case TABLE -> Math.min(room, POINTS_IN_A_TABLE);
                case VALUE -> Math.min(room, POINTS_IN_A_VALUE_TILE);
                case TREND, USE -> Math.min(room, POINTS_IN_A_CHART);
            };
            List<VisiblePoint> found = catalog.select(viewer, PointSelector.parse(tile.patterns()))
                    .limit(most + 1L)
                    .sorted(VisiblePoint.BY_NAME)
                    .toList();
            List<VisiblePoint> points = found.subList(0, Math.min(most, found.size()));
            tiles.add(new PlacedTile(tile, points, found.size() > most));
            room -= ofAlarms ? 0 : points.size();
            roomForAlarms -= ofAlarms ? points.size() : 0;
        }
        return new BoardLayout(board.name(), viewer.chosen(), tiles);
    }

    /** Each once. */
    List<VisiblePoint> shownPoints() {
        return tiles.stream()
                .filter(tile -> !tile.is(BoardSettings.TileType.ALARMS))
                .flatMap(tile -> tile.points().stream())
                .distinct()
                .toList();
    }
}
