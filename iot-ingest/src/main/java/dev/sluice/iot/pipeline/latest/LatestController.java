package dev.sluice.iot.pipeline.latest;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.LabelParameter;
import dev.sluice.core.access.Labels;
import dev.sluice.core.access.OpenToLimited;
import dev.sluice.core.budget.RequestMemory;
import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.device.catalog.Catalogs;
import dev.sluice.iot.device.catalog.PointPattern;
import dev.sluice.iot.device.catalog.PointSelector;
import dev.sluice.iot.device.catalog.PointsParameter;
import dev.sluice.iot.device.catalog.Viewer;
import dev.sluice.iot.device.catalog.VisiblePoint;
import dev.sluice.iot.history.PointProfiles;
import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.Value;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.enums.ParameterIn;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Values")
@RestController
@ConditionalOnRole(Role.API)
class LatestController {

    private static final int MOST_METRICS = 100_000;

    private final Catalogs catalogs;
    private final LatestValues latest;
    private final PointProfiles profiles;

    LatestController(Catalogs catalogs, LatestValues latest, PointProfiles profiles) {
        this.catalogs = catalogs;
        this.latest = latest;
        this.profiles = profiles;
    }

    @Operation(
            summary = "List the newest value of each point of a device, or of the points that patterns match, by name")
    @Parameter(
            name = "point",
            in = ParameterIn.QUERY,
            description = "Only this point. It may be repeated",
            schema = @Schema(type = "string"))
    @PointsParameter
    @LabelParameter
    @GetMapping("/api/v1/values/latest")
    @OpenToLimited
    Page<Value> latestValues(
            Caller caller,
            @RequestParam(required = false) @Nullable String device,
            HttpServletRequest request,
            PageRequest page) {
        Viewer viewer = Viewer.of(caller).choosing(Labels.inQuery(request));
        // Spring would split a lone name at its commas.
        String[] named = request.getParameterValues("point");
        var patterns = new ArrayList<>(PointPattern.inQuery(request));
        boolean ofOneDevice = device != null && !device.contains("*") && patterns.isEmpty();
        if (device != null && ofOneDevice) {
            catalogs.device(viewer, device);
            if (named != null) {
                return Page.of(latest.of(Stream.of(named)
                        .distinct()
                        .sorted()
                        .map(name -> catalogs.point(viewer, device, name))
                        .toList()));
            }
        }
        if (device == null
                && named == null
                && patterns.isEmpty()
                && viewer.chosen().isEmpty()) {
            throw Problem.invalid("device", "is required, unless points or label is given.");
        }
        if (device != null || named != null || patterns.isEmpty()) {
            Stream.of(requireNonNullElse(named, new String[] {"*"}))
                    .forEach(point -> patterns.add(new PointPattern(requireNonNullElse(device, "*"), point)));
        }
        BinaryOperator<String> key = (deviceName, point) -> ofOneDevice ? point : deviceName + "\n" + point;
        var values = new ArrayList<Value>();
        for (List<VisiblePoint> chunk : LatestHash.chunks(select(
                viewer,
                PointSelector.parse(patterns),
                point -> key.apply(point.deviceName(), point.name()).compareTo(page.afterText()) > 0))) {
            if (values.size() < page.fetchSize()) {
                values.addAll(latest.of(chunk));
            }
        }
        return page.page(values, value -> key.apply(value.device(), value.point()));
    }

    @Operation(summary = "Give the newest numeric values as Prometheus scrapes them")
    @ApiResponse(
            responseCode = "200",
            description = "sluice_value and sluice_value_age_seconds",
            content = @Content(mediaType = "text/plain", schema = @Schema(type = "string")))
    @PointsParameter
    @LabelParameter
    @GetMapping("/api/v1/values/metrics")
    @OpenToLimited
    void valueMetrics(Caller caller, HttpServletRequest request, HttpServletResponse response) throws IOException {
        Viewer viewer = Viewer.of(caller).choosing(Labels.inQuery(request));
        List<PointPattern> patterns = PointPattern.inQuery(request);
        List<VisiblePoint> points = select(
                viewer, patterns.isEmpty() ? PointSelector.EVERY_POINT : PointSelector.parse(patterns), point -> true);
        if (points.size() > MOST_METRICS) {
            throw Problem.invalid("points", "match more than " + MOST_METRICS + " points. Scrape them in parts.");
        }
        RequestMemory.hold(500L * points.size());
        var metrics = new ValueMetrics(catalogs.current().labelsFor(viewer.tenant()), InstallationTime.millis());
        for (List<VisiblePoint> chunk : LatestHash.chunks(points)) {
            LongFunction<PointProfiles.Profile> profile = profiles.of(
                    chunk.stream().mapToLong(point -> point.id().value()).toArray());
            Map<PointId, Sample> samples = latest.samplesOf(chunk);
            chunk.forEach(point -> Optional.ofNullable(samples.get(point.id()))
                    .ifPresent(sample ->
                            metrics.add(point, profile.apply(point.id().value()), sample)));
        }
        response.setContentType("text/plain;version=0.0.4;charset=utf-8");
        metrics.writeTo(response.getWriter());
    }

    private List<VisiblePoint> select(Viewer viewer, PointSelector selector, Predicate<VisiblePoint> wanted) {
        var points = new ArrayList<VisiblePoint>();
        catalogs.current().select(viewer, selector).filter(wanted).forEach(point -> {
            RequestMemory.hold(50);
            points.add(point);
        });
        points.sort(VisiblePoint.BY_NAME);
        return points;
    }
}
