package dev.sluice.iot.device.inventory;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.OpenToLimited;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.catalog.Catalogs;
import dev.sluice.iot.device.catalog.PointSelector;
import dev.sluice.iot.device.catalog.Viewer;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.Map;
import java.util.stream.Collectors;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Devices")
@RestController
@ConditionalOnRole(Role.API)
class LabelController {

    record LabelInUse(String name, String value, long devices) {}

    private final Catalogs catalogs;

    LabelController(Catalogs catalogs) {
        this.catalogs = catalogs;
    }

    @Operation(summary = "List the labels that devices have")
    @GetMapping("/api/v1/labels")
    @OpenToLimited
    Page<LabelInUse> listLabels(Caller caller, PageRequest page) {
        Viewer viewer = Viewer.of(caller);
        Map<Map.Entry<String, String>, Long> counts = catalogs.current()
                .devices(viewer.tenant(), PointSelector.EVERY_POINT)
                .filter(viewer::sees)
                .flatMap(device -> device.labelsFor(viewer.tenant()).entrySet().stream())
                .collect(Collectors.groupingBy(label -> label, Collectors.counting()));
        return page.slice(
                counts.entrySet().stream()
                        .map(one -> new LabelInUse(
                                one.getKey().getKey(), one.getKey().getValue(), one.getValue()))
                        .toList(),
                label -> label.name() + ":" + label.value());
    }
}
