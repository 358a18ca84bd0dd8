package dev.sluice.iot.history.query;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.input.TableExport;
import dev.sluice.core.input.WorkbookExport;
import dev.sluice.core.wire.WireNames;
import dev.sluice.iot.device.catalog.PointPattern;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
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
public record QueryResult(
        List<Instant> starts,
        ZoneId zone,
        List<Aggregate> aggregates,
        List<Column> columns,
        List<PointPattern> unmatched) {
    private static final double WHOLE = 0.99;

    /** {@code figures} are the aggregates in their order. {@code note} says why some are null. */
    public record Bucket(
            List<@Nullable Number> figures,
            @Nullable String unit,
            Set<Flag> flags,
            @Nullable String note) {
        public boolean isInDoubt() {
            return !flags.stream().allMatch(Flag::isHarmless);
        }
    }

    /** A formula has no device. */
    public record Column(@Nullable String device, String point, List<Bucket> buckets) {
        String name() {
            return device == null ? point : device + "/" + point;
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

    /** For a result whose last aggregate is coverage: flags the buckets that lack values, and drops that aggregate unless it is kept. */
    public QueryResult withIncompleteFlagged(boolean keepsCoverage) {
        int last = aggregates.size() - 1;
        // A gap within a bucket takes nothing from a counter's increase.
        boolean needsCoverage = !aggregates.subList(0, last).equals(List.of(Aggregate.INCREASE));
        for (Column column : columns) {
            for (Bucket bucket : column.buckets()) {
                Number coverage = bucket.figures().get(last);
                if (coverage != null
                        && (bucket.figures().contains(null)
                                || coverage.doubleValue() < (needsCoverage ? WHOLE : Double.MIN_VALUE))) {
                    bucket.flags().add(Flag.INCOMPLETE);
                }
            }
        }
        return new QueryResult(
                starts, zone, aggregates.subList(0, keepsCoverage ? last + 1 : last), columns, unmatched);
    }

    /** A line for each column that has a figure which can't be relied on. */
    public List<String> doubts() {
        DateTimeFormatter day = DateTimeFormatter.ofPattern("d MMM", Locale.UK).withZone(zone);
        var lines = new ArrayList<String>();
        unmatched.forEach(pattern -> lines.add(pattern.text() + " matches no point."));
        for (Column column : columns) {
            int[] places = IntStream.range(0, starts.size())
                    .filter(index -> column.buckets().get(index).isInDoubt())
                    .toArray();
            if (places.length > 0) {
                lines.add("%s: %s on %s%s."
                        .formatted(
                                column.name(),
                                flagsAsText(column.buckets().get(places[0])),
                                day.format(starts.get(places[0])),
                                places.length == 1 ? "" : ", and " + (places.length - 1) + " more"));
            }
        }
        return lines;
    }

    public void writeWorkbook(OutputStream out) throws IOException {
        var sheet = new WorkbookExport(out);
        write(sheet, "at (" + zone + ")", ZonedDateTime::toLocalDateTime, WorkbookExport.Marked::new);
        sheet.close();
    }

    /** Point by point, oldest first. */
    Stream<Map<String, @Nullable Object>> items() {
        return columns.stream()
                .flatMap(column -> IntStream.range(0, starts.size()).mapToObj(bucket -> item(column, bucket)));
    }

    /** A row for each bucket. Each point has a column for each aggregate in each of its units, and at the end one for its flags. */
    void write(
            TableExport table,
            String timeTitle,
            Function<ZonedDateTime, Object> time,
            Function<@Nullable Number, @Nullable Object> doubtful) {
        var header = new ArrayList<>(List.of(timeTitle));
        var cells = new ArrayList<IntFunction<@Nullable Object>>();
        for (Column column : columns) {
            for (Aggregate aggregate : aggregates) {
                for (String unit : aggregate.hasUnit() ? column.units() : List.of("")) {
                    header.add(title(column, aggregate, unit));
                    cells.add(index -> {
                        Bucket bucket = column.buckets().get(index);
                        Number figure = figure(bucket, aggregate, unit);
                        return bucket.isInDoubt() ? doubtful.apply(figure) : figure;
                    });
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
        item.put("device", requireNonNullElse(column.device(), ""));
        item.put("point", column.point());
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
