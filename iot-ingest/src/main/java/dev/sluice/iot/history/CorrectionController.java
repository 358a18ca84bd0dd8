package dev.sluice.iot.history;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.problem.Names;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.catalog.Catalogs;
import dev.sluice.iot.device.catalog.Viewer;
import dev.sluice.iot.value.ValueSettings;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.net.URI;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Values")
@RestController
@RequestMapping("/api/v1/values/corrections")
@ConditionalOnRole(Role.API)
class CorrectionController {

    private final Catalogs catalogs;
    private final Corrections corrections;
    private final ValueSettings settings;

    CorrectionController(Catalogs catalogs, Corrections corrections, ValueSettings settings) {
        this.catalogs = catalogs;
        this.corrections = corrections;
        this.settings = settings;
    }

    @Operation(
            summary =
                    "Mark a stretch of a point's history as bad, multiply it by a factor, or record a change of meter",
            description = "from is included and to is not.")
    @PostMapping
    ResponseEntity<Corrections.Correction> addCorrection(Caller caller, @RequestBody CorrectionRequest request) {
        String device = CorrectionRequest.required("device", request.device());
        String name = CorrectionRequest.required("point", request.point());
        TenantId tenant = caller.tenant().id();
        if (!catalogs.device(Viewer.of(tenant), device).owner().id().equals(tenant)) {
            throw Problem.of(403, "not-the-owner", "Only the owner of a shared device can correct its values.");
        }
        Corrections.Draft draft = request.draft(
                catalogs.point(Viewer.of(tenant), device, name).id(), settings.latestAt(InstallationTime.millis()));
        UUID id = corrections.add(tenant, draft, caller.actor());
        return ResponseEntity.created(URI.create("/api/v1/values/corrections/" + id))
                .body(getCorrection(caller, id.toString()));
    }

    @Operation(summary = "List corrections, by device, point and time")
    @GetMapping
    Page<Corrections.Correction> listCorrections(
            Caller caller,
            @RequestParam(required = false) @Nullable String device,
            @RequestParam(required = false) @Nullable String point,
            PageRequest page) {
        return corrections.list(caller.tenant().id(), device, point, page);
    }

    @Operation(summary = "Show a correction")
    @GetMapping("/{id}")
    Corrections.Correction getCorrection(Caller caller, @PathVariable String id) {
        return Names.uuid(id)
                .flatMap(uuid -> corrections.find(caller.tenantIdOrNull(), uuid))
                .orElseThrow(() -> Problem.notFound("correction", id));
    }

    @Operation(summary = "Undo a correction")
    @DeleteMapping("/{id}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void deleteCorrection(Caller caller, @PathVariable String id) {
        corrections.delete(getCorrection(caller, id).id());
    }
}
