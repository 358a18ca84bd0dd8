package dev.sluice.iot.history;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.OpenToLimited;
import dev.sluice.core.input.CsvExport;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.Durations;
import dev.sluice.iot.device.catalog.Catalogs;
import dev.sluice.iot.device.catalog.Viewer;
import dev.sluice.iot.device.catalog.VisiblePoint;
import dev.sluice.iot.value.Value;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Values")
@RestController
@ConditionalOnRole(Role.API)
class HistoryController {

    private static final MediaType CSV = new MediaType("text", "csv");

    /** Without {@code from} or {@code to}, the range is open on that side. */
    private record Query(
            VisiblePoint point,
            long from,
            long to,
            @Nullable Duration bucket) {}

    private final Catalogs catalogs;
    private final HistoryReader history;
    private final JdbcClient jdbc;

    HistoryController(Catalogs catalogs, HistoryReader history, JdbcClient jdbc) {
        this.jdbc = jdbc;
        this.catalogs = catalogs;
        this.history = history;
    }

    @Operation(
            summary = "Read a point's values, oldest first, or their min, max and avg per bucket",
            description = "from is included and to is not. With Accept: text/csv the whole range is streamed.")
    @GetMapping("/api/v1/values/history")
    @OpenToLimited
    @Nullable
    Page<Object> readHistory(
            Caller caller,
            @RequestParam String device,
            @RequestParam String point,
            @RequestParam(required = false) @Nullable Instant from,
            @RequestParam(required = false) @Nullable Instant to,
            @RequestParam(required = false) @Nullable Duration bucket,
            @RequestHeader HttpHeaders headers,
            PageRequest page,
            HttpServletResponse response)
            throws IOException {
        if (from != null && to != null && to.isBefore(from)) {
            throw Problem.invalid("to", to + " is before from, " + from + ".");
        }
        var query = new Query(
                catalogs.point(Viewer.of(caller), device, point),
                from == null ? 0 : from.toEpochMilli(),
                to == null ? Long.MAX_VALUE : to.toEpochMilli(),
                bucket == null ? null : Durations.within("bucket", bucket, Duration.ofMillis(1), Duration.ofDays(366)));
        if (headers.getAccept().stream().anyMatch(CSV::equalsTypeAndSubtype)) {
            export(query, response);
            return null;
        }
        return page(query, page);
    }

    private Page<Object> page(Query query, PageRequest page) {
        long step = query.bucket() == null ? 1 : query.bucket().toMillis();
        long from =
                page.after(last -> Math.addExact(Long.parseLong(last), step)).orElse(query.from());
        var rows = new ArrayList<Object>();
        scan(query, Math.max(from, query.from()), row -> rows.add(row) && rows.size() < page.fetchSize());
        return page.page(rows, row -> (row instanceof Bucket bucket ? bucket.at() : ((Value) row).at()).toEpochMilli());
    }

    private void export(Query query, HttpServletResponse response) throws IOException {
        response.setContentType("text/csv;charset=UTF-8");
        var csv = new CsvExport(
                response.getOutputStream(),
                query.bucket() == null
                        ? List.of("device", "point", "value", "at", "quality", "reason")
                        : List.of("at", "min", "max", "avg", "count"));
        scan(query, query.from(), row -> {
            csv.row(cellsOf(row));
            return true;
        });
        // Not closed on failure: that would end the reply cleanly, and half a file would pass for a whole one.
        csv.close();
    }

    private static List<@Nullable Object> cellsOf(Object row) {
        if (row instanceof Bucket bucket) {
            return Arrays.asList(bucket.at(), bucket.min(), bucket.max(), bucket.avg(), bucket.count());
        }
        var value = (Value) row;
        return Arrays.asList(
                value.device(),
                value.point(),
                value.value(),
                value.at(),
                value.quality().wireName(),
                value.reason());
    }

    private void scan(Query query, long from, Predicate<Object> reader) {
        VisiblePoint point = query.point();
        CorrectedReader corrected = CorrectedReader.of(jdbc, history, point.id());
        if (query.bucket() == null) {
            corrected.scan(from, query.to(), sample -> reader.test(point.valueOf(sample)));
        } else {
            var buckets = new Buckets(query.bucket(), reader::test);
            corrected.scan(from, query.to(), buckets);
            buckets.finish();
        }
    }
}
