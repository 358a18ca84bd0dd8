package dev.sluice.iot.pipeline.latest;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.budget.RequestMemory;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.catalog.Catalogs;
import dev.sluice.iot.device.catalog.KnownDevice;
import dev.sluice.iot.device.catalog.VisiblePoint;
import dev.sluice.iot.value.Value;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.enums.ParameterIn;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Values")
@RestController
@ConditionalOnRole(Role.API)
class LatestController {

    private final Catalogs catalogs;
    private final LatestValues latest;

    LatestController(Catalogs catalogs, LatestValues latest) {
        this.catalogs = catalogs;
        this.latest = latest;
    }

    @Operation(summary = "List the newest value of each point of a device, by point name")
    @Parameter(
            name = "point",
            in = ParameterIn.QUERY,
            description = "Only this point. It may be repeated",
            schema = @Schema(type = "string"))
    @GetMapping("/api/v1/values/latest")
    Page<Value> latestValues(Caller caller, @RequestParam String device, HttpServletRequest request, PageRequest page) {
        TenantId viewer = caller.tenant().id();
        // Spring would split a lone name at its commas.
        String[] named = request.getParameterValues("point");
        if (named != null) {
            return Page.of(latest.of(Stream.of(named)
                    .distinct()
                    .sorted()
                    .map(name -> catalogs.point(viewer, device, name))
                    .toList()));
        }
        KnownDevice known = catalogs.device(viewer, device);
        RequestMemory.hold(50L * known.points().size());
        List<VisiblePoint> points = known.pointsFor(viewer, name -> name.compareTo(page.afterText()) > 0)
                .sorted(Comparator.comparing(VisiblePoint::name))
                .toList();
        var values = new ArrayList<Value>();
        for (List<VisiblePoint> chunk : LatestHash.chunks(points)) {
            if (values.size() < page.fetchSize()) {
                values.addAll(latest.of(chunk));
            }
        }
        return page.page(values, Value::point);
    }
}
