package dev.sluice.iot.history.backfill;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.input.ColumnMap;
import dev.sluice.core.input.Rows;
import dev.sluice.core.input.Table;
import dev.sluice.core.input.Upload;
import dev.sluice.core.input.Workbook;
import dev.sluice.core.problem.InputError;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.device.PointStore;
import dev.sluice.iot.device.catalog.Catalogs;
import dev.sluice.iot.device.catalog.Viewer;
import dev.sluice.iot.history.Backfills;
import dev.sluice.iot.history.PastValues;
import dev.sluice.iot.pipeline.push.PushedPoints;
import dev.sluice.iot.value.ValueSettings;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Values")
@RestController
@ConditionalOnRole(Role.API)
class BackfillController {
    private static final long MAX_BYTES = 4L << 30;
    private static final int MAX_ROW_CHARS = 256 << 10;

    /**
     * @param to the time of its last value
     * @param overlaps whether history held values of the point in that time
     * @param correctionId what undoes a replacement
     */
    record ImportedPoint(
            String device,
            String point,
            long values,
            Instant from,
            Instant to,
            boolean created,
            boolean overlaps,
            @Nullable UUID correctionId) {}

    record ValuesImported(long values, List<ImportedPoint> points, List<String> warnings, boolean dryRun) {}

    private final Catalogs catalogs;
    private final PointStore store;
    private final PushedPoints pushed;
    private final Backfills backfills;
    private final ValueSettings settings;

    BackfillController(
            Catalogs catalogs, PointStore store, PushedPoints pushed, Backfills backfills, ValueSettings settings) {
        this.catalogs = catalogs;
        this.store = store;
        this.pushed = pushed;
        this.backfills = backfills;
        this.settings = settings;
    }

    @Operation(
            summary = "Import past values into history, all or none. They raise no alarm and reach no subscription",
            description = "The table has device, point, at and value, or at and a column for each point of device.",
            requestBody =
                    @io.swagger.v3.oas.annotations.parameters.RequestBody(
                            content = {
                                @Content(mediaType = "text/csv", schema = @Schema(type = "string")),
                                @Content(
                                        mediaType = Workbook.MEDIA_TYPE,
                                        schema = @Schema(type = "string", format = "binary"))
                            }))
    @PostMapping("/api/v1/values/imports")
    ValuesImported importValues(Caller caller, @ParameterObject BackfillOptions options, HttpServletRequest request)
            throws IOException {
        try (var values = new PastValues()) {
            var points = new FilledPoints(catalogs.fresh(), caller.tenant().id(), store, values);
            withRows(
                    Upload.of(request, MAX_BYTES),
                    options,
                    rows -> new ValueTable(rows, options, points, settings).read());
            if (points.all().isEmpty()) {
                throw Problem.invalid(List.of(new InputError(null, null, "the file holds no values.")));
            }
            return finish(caller, options, values, points.all());
        }
    }

    private static void withRows(Upload upload, BackfillOptions options, Consumer<Rows> reader) {
        List<Map.Entry<String, String>> mapping = ColumnMap.parse(options.map());
        Predicate<String> isExpected = header -> ValueColumns.isExpected(header, mapping);
        if (upload.format() == Upload.Format.WORKBOOK) {
            try (Workbook workbook = upload.workbook(UnaryOperator.identity())) {
                reader.accept(workbook.rowsExpecting(options.sheet(), options.rowChoices(), isExpected));
            }
        } else if (upload.format() == Upload.Format.TABLE) {
            reader.accept(Table.expecting(
                    upload.reader(options.charset(), UnaryOperator.identity()), MAX_ROW_CHARS, isExpected));
        } else {
            throw Problem.of(
                    415, "unsupported-media-type", "Past values are imported from text/csv or an .xlsx workbook.");
        }
    }

    private ValuesImported finish(Caller caller, BackfillOptions options, PastValues values, List<FilledPoint> points) {
        boolean dryRun = Boolean.TRUE.equals(options.dryRun());
        boolean replace = Boolean.TRUE.equals(options.replace());
        Set<FilledPoint> overlapping = points.stream()
                .filter(point -> point.known != null && backfills.holdsAny(point.known.id(), point.values.times()))
                .collect(Collectors.toSet());
        var corrections = new HashMap<PastValues.OfPoint, UUID>();
        if (replace && !dryRun) {
            corrections.putAll(
                    backfills.replace(caller, values, idsOf(caller.tenant().id(), points)));
        } else if (!dryRun) {
            backfills.add(values, idsOf(caller.tenant().id(), points));
        }
        List<ImportedPoint> imported = points.stream()
                .map(point -> new ImportedPoint(
                        point.device,
                        point.name,
                        point.values.times().getCount(),
                        Instant.ofEpochMilli(point.values.times().getMin()),
                        Instant.ofEpochMilli(point.values.times().getMax()),
                        point.known == null,
                        overlapping.contains(point),
                        corrections.get(point.values)))
                .toList();
        List<String> warnings = replace || overlapping.isEmpty()
                ? List.of()
                : List.of("History already has values in that time for " + overlapping.size()
                        + " of the points. They stay, and at equal times they win. Replacing sets them aside.");
        return new ValuesImported(
                imported.stream().mapToLong(ImportedPoint::values).sum(), imported, warnings, dryRun);
    }

    /** Creates the points that are new. */
    private Map<PastValues.OfPoint, PointId> idsOf(TenantId tenant, List<FilledPoint> points) {
        Map<String, Set<String>> added = points.stream()
                .filter(point -> point.known == null)
                .collect(Collectors.groupingBy(
                        point -> point.device, Collectors.mapping(point -> point.name, Collectors.toSet())));
        added.forEach((device, names) -> {
            if (catalogs.device(Viewer.of(tenant), device).points().size() + names.size()
                    > settings.maxPushedPoints()) {
                throw Problem.conflict("The file would take " + Problem.quote(device) + " past its limit of "
                        + settings.maxPushedPoints() + " points.");
            }
        });
        pushed.create(tenant, added);
        return points.stream()
                .collect(Collectors.toMap(
                        point -> point.values,
                        point -> catalogs.point(Viewer.of(tenant), point.device, point.name)
                                .id()));
    }
}
