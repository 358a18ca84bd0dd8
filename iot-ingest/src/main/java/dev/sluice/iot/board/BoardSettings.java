package dev.sluice.iot.board;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.core.access.Labels;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.Durations;
import dev.sluice.core.wire.WireNames;
import dev.sluice.iot.device.catalog.Catalog;
import dev.sluice.iot.device.catalog.PointPattern;
import dev.sluice.iot.device.catalog.PointSelector;
import dev.sluice.iot.device.catalog.Viewer;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a user states about a board. {@code label} names the label whose values its picker offers, such as building. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties({"tenant", "name"})
record BoardSettings(@Nullable String label, @Nullable List<Tile> tiles) {

    private static final int MOST_TILES = 200;

    enum TileType {
        VALUE,
        TREND,
        USE,
        ALARMS,
        TABLE
    }

    /** {@code range} is how far a trend or the use by day goes back. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Tile(
            @Nullable TileType type,
            @Nullable String title,
            @Nullable List<PointPattern> points,
            @Nullable Duration range) {

        Tile with(List<PointPattern> others) {
            return new Tile(type, title, others, range);
        }

        List<PointPattern> patterns() {
            return requireNonNull(points);
        }

        private Tile checked(String field) {
            if (type == null) {
                throw Problem.invalid(field + ".type", "is required. Use " + WireNames.choices(TileType.class) + ".");
            }
            if (title != null && !title.matches("[^\\p{Cc}\\p{Cs}]{1,100}")) {
                throw Problem.invalid(field + ".title", "must be one line of up to 100 characters.");
            }
            if (range != null && type != TileType.TREND && type != TileType.USE) {
                throw Problem.invalid(field + ".range", "has a meaning only for trend and use.");
            }
            return new Tile(
                    type,
                    title,
                    selector(field).patterns(),
                    switch (type) {
                        case TREND ->
                            Durations.within(
                                    field + ".range",
                                    requireNonNullElse(range, Duration.ofDays(1)),
                                    Duration.ofMinutes(5),
                                    Duration.ofDays(31));
                        case USE ->
                            Durations.within(
                                    field + ".range",
                                    requireNonNullElse(range, Duration.ofDays(7)),
                                    Duration.ofDays(1),
                                    Duration.ofDays(62));
                        default -> null;
                    });
        }

        private PointSelector selector(String field) {
            try {
                return points == null && type == TileType.ALARMS
                        ? PointSelector.EVERY_POINT
                        : PointSelector.parse(points);
            } catch (Problem e) {
                throw Problem.invalid(field + ".points", e.detail());
            }
        }
    }

    /** With its defaults. */
    BoardSettings checked() {
        if (tiles == null || tiles.size() > MOST_TILES) {
            throw Problem.invalid("tiles", "must be a list of up to " + MOST_TILES + ".");
        }
        return new BoardSettings(
                label == null ? null : Labels.checkName("label", label),
                IntStream.range(0, tiles.size())
                        .mapToObj(i -> requireNonNullElse(tiles.get(i), new Tile(null, null, null, null))
                                .checked("tiles[" + i + "]"))
                        .toList());
    }

    List<Tile> allTiles() {
        return requireNonNull(tiles);
    }

    /** Someone who is limited by label gets only the patterns that select something of theirs, since others may name other devices. */
    BoardSettings seenBy(Viewer viewer, Catalog catalog) {
        if (viewer.limit().isEmpty()) {
            return this;
        }
        Predicate<PointPattern> selects = pattern -> catalog.select(viewer, PointSelector.parse(List.of(pattern)))
                .findAny()
                .isPresent();
        return new BoardSettings(
                label,
                allTiles().stream()
                        .map(tile -> tile.with(
                                tile.patterns().stream().filter(selects).toList()))
                        .filter(tile -> !tile.patterns().isEmpty())
                        .toList());
    }
}
