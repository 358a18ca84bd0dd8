package dev.sluice.iot.query;

import dev.sluice.core.input.TableExport;
import dev.sluice.iot.catalog.PointPattern;
import dev.sluice.iot.catalog.VisiblePoint;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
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
    /** Each of {@code buckets} holds the aggregates in their order. */
    record Column(VisiblePoint point, @Nullable String unit, List<List<@Nullable Number>> buckets) {}

    /** Point by point, oldest first. */
    Stream<Map<String, @Nullable Object>> items() {
        return columns.stream()
                .flatMap(column -> IntStream.range(0, starts.size()).mapToObj(bucket -> item(column, bucket)));
    }

    /** A row for each bucket, and a column for each point and aggregate. */
    void write(TableExport table, String timeTitle, Function<ZonedDateTime, Object> time) {
        var header = new ArrayList<>(List.of(timeTitle));
        columns.forEach(column -> aggregates.forEach(aggregate -> header.add(title(column, aggregate))));
        table.row(header);
        for (int bucket = 0; bucket < starts.size(); bucket++) {
            var row = new ArrayList<@Nullable Object>(
                    List.of(time.apply(starts.get(bucket).atZone(zone))));
            for (Column column : columns) {
                row.addAll(column.buckets().get(bucket));
            }
            table.row(row);
        }
    }

    private Map<String, @Nullable Object> item(Column column, int bucket) {
        var item = new LinkedHashMap<String, @Nullable Object>();
        item.put("device", column.point().deviceName());
        item.put("point", column.point().name());
        item.put("unit", column.unit());
        item.put("at", starts.get(bucket));
        for (int i = 0; i < aggregates.size(); i++) {
            item.put(aggregates.get(i).field, column.buckets().get(bucket).get(i));
        }
        return item;
    }

    private static String title(Column column, Aggregate aggregate) {
        boolean hasUnit = column.unit() != null && aggregate != Aggregate.COUNT && aggregate != Aggregate.COVERAGE;
        return column.point().deviceName() + "/" + column.point().name() + " " + aggregate.field
                + (hasUnit ? " (" + column.unit() + ")" : "");
    }
}
