package dev.sluice.iot.device.pointlist;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.Labels;
import dev.sluice.core.access.OpenToLimited;
import dev.sluice.core.input.CsvExport;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.DeviceStore;
import dev.sluice.iot.device.DeviceTags;
import dev.sluice.iot.device.Point;
import dev.sluice.iot.device.PointDefinition;
import dev.sluice.iot.device.PointStore;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Shows point lists in forms that import again unchanged. */
@Tag(name = "Points")
@RestController
@RequestMapping("/api/v1/devices/{name}/points")
@ConditionalOnRole(Role.API)
class PointExportController {

    private static final String CSV = "text/csv";

    private final DeviceStore devices;
    private final PointStore points;

    PointExportController(DeviceStore devices, PointStore points) {
        this.devices = devices;
        this.points = points;
    }

    @Operation(
            summary = "List a device's points",
            description = "q matches any part of the name. With Accept: text/csv, the whole list comes as a file.")
    @GetMapping
    @OpenToLimited
    @Nullable
    Page<Map<String, Object>> listPoints(
            Caller caller,
            @PathVariable String name,
            @RequestParam(defaultValue = "") String q,
            PageRequest page,
            @Parameter(hidden = true) @RequestHeader(name = "Accept", defaultValue = "") String accept,
            HttpServletResponse response)
            throws IOException {
        Device device = devices.requireVisible(caller.tenant(), name);
        boolean own = device.tenant().equals(caller.tenant());
        if (!Labels.select(
                caller.labels(), own ? DeviceTags.LABELS.in(device.definition().settings()) : Map.of())) {
            throw Problem.notFound("device", name);
        }
        boolean owned = own && !caller.isLimited();
        if (!accept.contains(CSV)) {
            return points.page(device.id(), q, page).map(point -> shown(point, owned));
        }
        List<Point> all = points.of(device.id());
        var header = new LinkedHashSet<>(List.of("name"));
        all.forEach(point -> shown(point, owned).keySet().stream()
                .filter(column -> !Vocabulary.COMMON.contains(column))
                .forEach(header::add));
        header.addAll(Vocabulary.COMMON);
        if (!owned
                || all.stream()
                        .allMatch(point -> point.definition().expression().isEmpty())) {
            header.remove(PointDefinition.EXPRESSION);
        }
        response.setContentType(CSV + ";charset=UTF-8");
        try (var csv = new CsvExport(response.getOutputStream(), List.copyOf(header))) {
            all.stream()
                    .map(point -> shown(point, owned))
                    .forEach(row -> csv.row(header.stream().map(row::get).toList()));
        }
        return null;
    }

    /** To a tenant that the device is only shared with, no point is writable, and none names other devices. */
    private static Map<String, Object> shown(Point point, boolean owned) {
        Map<String, Object> columns = point.definition().columns();
        if (!owned) {
            columns.put("writable", false);
            columns.remove(PointDefinition.EXPRESSION);
        }
        return columns;
    }
}
