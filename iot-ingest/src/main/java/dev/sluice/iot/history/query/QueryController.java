package dev.sluice.iot.history.query;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.LabelParameter;
import dev.sluice.core.access.Labels;
import dev.sluice.core.access.Needs;
import dev.sluice.core.access.OpenToLimited;
import dev.sluice.core.access.Scope;
import dev.sluice.core.input.CsvExport;
import dev.sluice.core.input.TableExport;
import dev.sluice.core.input.Workbook;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.catalog.PointPattern;
import dev.sluice.iot.device.catalog.PointsParameter;
import dev.sluice.iot.device.catalog.Viewer;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.ArraySchema;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.json.JsonMapper;

@Tag(name = "Values")
@RestController
@RequestMapping("/api/v1/values/query")
@ConditionalOnRole(Role.API)
class QueryController {

    /** Describes an item. It has the fields of the aggregates that were asked for. A formula's device is empty. */
    record QueryItem(
            String device,
            String point,
            @Nullable String unit,
            Instant at,
            @Nullable Number min,
            @Nullable Number max,
            @Nullable Double avg,
            @Nullable Long count,
            @Nullable Number first,
            @Nullable Number last,
            @Nullable Double timeAvg,
            @Nullable Double increase,
            @Nullable Double integral,
            @Nullable Double coverage,
            List<Flag> flags,
            @Nullable String note) {}

    /** It always comes whole, so {@code next} is null. {@code unmatched} has the patterns that matched no point. */
    record QueryReply(
            @ArraySchema(schema = @Schema(implementation = QueryItem.class))
            Stream<Map<String, @Nullable Object>> items,

            @Nullable String next,
            List<PointPattern> unmatched) {}

    private final Queries queries;
    private final JsonMapper json;

    QueryController(Queries queries, JsonMapper json) {
        this.queries = queries;
        this.json = json;
    }

    @Operation(summary = "Sum up many points in calendar buckets, as JSON or, by Accept, as CSV or .xlsx")
    @ApiResponse(
            responseCode = "200",
            description = "An item for each point and bucket",
            content = {
                @Content(mediaType = "application/json", schema = @Schema(implementation = QueryReply.class)),
                @Content(mediaType = "text/csv", schema = @Schema(type = "string")),
                @Content(mediaType = Workbook.MEDIA_TYPE, schema = @Schema(type = "string", format = "binary"))
            })
    @PostMapping
    @OpenToLimited
    @Needs(Scope.READ)
    void queryValues(
            Caller caller,
            @RequestBody QueryRequest request,
            @RequestHeader(name = HttpHeaders.ACCEPT, defaultValue = "") String accept,
            HttpServletResponse response)
            throws IOException {
        QueryResult result = queries.run(Viewer.of(caller), request);
        String wanted = accept.toLowerCase(Locale.ROOT);
        if (wanted.contains(Workbook.MEDIA_TYPE)) {
            result.writeWorkbook(startFile(response, Workbook.MEDIA_TYPE, "xlsx"));
        } else if (wanted.contains("text/csv")) {
            TableExport csv = CsvExport.forExcel(startFile(response, "text/csv;charset=UTF-8", "csv"), ',', '.');
            result.write(csv, "at", DateTimeFormatter.ISO_OFFSET_DATE_TIME::format, figure -> figure);
            csv.close();
        } else {
            response.setContentType(MediaType.APPLICATION_JSON_VALUE);
            json.writeValue(response.getOutputStream(), new QueryReply(result.items(), null, result.unmatched()));
        }
    }

    @Operation(summary = "The same as POST, for Grafana and for links")
    @ApiResponse(
            responseCode = "200",
            description = "An item for each point and bucket",
            content = {
                @Content(mediaType = "application/json", schema = @Schema(implementation = QueryReply.class)),
                @Content(mediaType = "text/csv", schema = @Schema(type = "string")),
                @Content(mediaType = Workbook.MEDIA_TYPE, schema = @Schema(type = "string", format = "binary"))
            })
    @PointsParameter
    @LabelParameter
    @OpenToLimited
    @GetMapping
    void queryValuesByUrl(
            Caller caller,
            @Parameter(description = "With point, in place of points") @RequestParam(required = false) @Nullable
                    String device,
            @RequestParam(required = false) @Nullable String point,
            @RequestParam String from,
            @RequestParam String to,
            @RequestParam(required = false) @Nullable String bucket,
            @RequestParam(required = false) @Nullable String timeZone,
            @RequestParam(required = false) @Nullable List<String> aggregates,
            @RequestParam(required = false) @Nullable Duration maxGap,
            @RequestParam(required = false) @Nullable EdgeRule edges,
            @RequestParam(required = false) @Nullable String during,
            @RequestHeader(name = HttpHeaders.ACCEPT, defaultValue = "") String accept,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException {
        var points = new ArrayList<>(PointPattern.inQuery(request));
        if (device != null || point != null) {
            points.add(new PointPattern(device, requireNonNullElse(point, "*")));
        }
        queryValues(
                caller,
                new QueryRequest(
                        points,
                        from,
                        to,
                        bucket,
                        timeZone,
                        aggregates,
                        maxGap,
                        edges,
                        Labels.inQuery(request),
                        null,
                        during),
                accept,
                response);
    }

    private static OutputStream startFile(HttpServletResponse response, String type, String extension)
            throws IOException {
        response.setContentType(type);
        response.setHeader(HttpHeaders.CONTENT_DISPOSITION, "attachment; filename=\"values." + extension + "\"");
        return response.getOutputStream();
    }
}
