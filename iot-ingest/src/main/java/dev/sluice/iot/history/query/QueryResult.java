package dev.sluice.iot.history.query;

import dev.sluice.core.input.TableExport;
import dev.sluice.core.wire.WireNames;
import dev.sluice.iot.device.catalog.PointPattern;
import dev.sluice.iot.device.catalog.VisiblePoint;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A query's figures.
 *
 * @param starts when each bucket starts
 * @param unmatched the patterns that matched no point
 */
record QueryResult(
        List<Instant> starts,
        ZoneId zone,
        List<Aggregate> aggregates,
        List<Column> columns,
        List<PointPattern> unmatched) {
    /** {@code figures} are the aggregates in their order. {@code note} says why some are null. */
    record Bucket(
            List<@Nullable Number> figures,
            @Nullable String unit,
            Set<Flag> flags,
            @Nullable String note) {}

    record Column(VisiblePoint point, List<Bucket> buckets) {
        String name() {
            return point.deviceName() + "/" + point.name();
        }

        /** Those that its buckets have. Empty text stands for none. */
        List<String> units() {
            List<String> units = buckets.stream()
                    .flatMap(bucket -> Stream.ofNullable(bucket.unit()))
                    .distinct()
                    .toList();
            return units.isEmpty() ? List.of("") : units;
        }
    }

    /** Point by point, oldest first. */
    Stream<Map<String, @Nullable Object>> items() {
        return columns.stream()
                .flatMap(column -> IntStream.range(0, starts.size()).mapToObj(bucket -> item(column, bucket)));
    }

    /** A row for each bucket. Each point has a column for each aggregate in each of its units, and at the end one for its flags. */
    void write(TableExport table, String timeTitle, Function<ZonedDateTime, Object> time) {
        var header = new ArrayList<>(List.of(timeTitle));
        var cells = new ArrayList<IntFunction<@Nullable Object>>();
        for (Column column : columns) {
            for (Aggregate aggregate : aggregates) {
                for (String unit : aggregate.hasUnit() ? column.units() : List.of("")) {
                    header.add(title(column, aggregate, unit));
                    cells.add(index -> figure(column.buckets().get(index), aggregate, unit));
                }
            }
        }
        for (Column column : columns) {
            header.add(column.name() + " flags");
            cells.add(index -> flagsAsText(column.buckets().get(index)));
        }
        table.row(header);
        for (int index = 0; index < starts.size(); index++) {
            var row = new ArrayList<@Nullable Object>(
                    List.of(time.apply(starts.get(index).atZone(zone))));
            for (IntFunction<@Nullable Object> cell : cells) {
                row.add(cell.apply(index));
            }
            table.row(row);
        }
    }

    private @Nullable Number figure(Bucket bucket, Aggregate aggregate, String unit) {
        return unit.isEmpty() || unit.equals(bucket.unit())
                ? bucket.figures().get(aggregates.indexOf(aggregate))
                : null;
    }

    private static @Nullable String flagsAsText(Bucket bucket) {
        String flags = bucket.flags().stream().map(WireNames::of).collect(Collectors.joining(" "));
        return flags.isEmpty() ? null : flags + (bucket.note() == null ? "" : " (" + bucket.note() + ")");
    }

    private Map<String, @Nullable Object> item(Column column, int index) {
        Bucket bucket = column.buckets().get(index);
        var item = new LinkedHashMap<String, @Nullable Object>();
        item.put("device", column.point().deviceName());
        item.put("point", column.point().name());
        item.put("unit", bucket.unit());
        item.put("at", starts.get(index));
        for (int i = 0; i < aggregates.size(); i++) {
            item.put(aggregates.get(i).field, bucket.figures().get(i));
        }
        item.put("flags", bucket.flags());
        if (bucket.note() != null) {
            item.put("note", bucket.note());
        }
        return item;
    }

    private static String title(Column column, Aggregate aggregate, String unit) {
        String shown = aggregate == Aggregate.INTEGRAL ? PointUnits.timesHours(unit) : unit;
        return column.name() + " " + aggregate.field + (unit.isEmpty() ? "" : " (" + shown + ")");
    }
}
