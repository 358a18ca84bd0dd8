package dev.sluice.iot.history;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.problem.Names;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.catalog.Catalogs;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.net.URI;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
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
    private static final Pattern REASON = Pattern.compile("[^\\p{Cc}\\p{Cs}]{1,300}");

    record CorrectionRequest(
            @Nullable String device,
            @Nullable String point,
            @Nullable Instant from,
            @Nullable Instant to,
            @Nullable String reason) {}

    private final Catalogs catalogs;
    private final Corrections corrections;

    CorrectionController(Catalogs catalogs, Corrections corrections) {
        this.catalogs = catalogs;
        this.corrections = corrections;
    }

    @Operation(
            summary = "Make a stretch of a point's history read as bad",
            description = "from is included and to is not.")
    @PostMapping
    ResponseEntity<Corrections.Correction> addCorrection(Caller caller, @RequestBody CorrectionRequest request) {
        String device = required("device", request.device());
        String name = required("point", request.point());
        long from = required("from", request.from()).toEpochMilli();
        long to = required("to", request.to()).toEpochMilli();
        String reason = required("reason", request.reason()).strip();
        if (to <= from) {
            throw Problem.invalid("to", "must be after from, since it is not included.");
        }
        if (!REASON.matcher(reason).matches()) {
            throw Problem.invalid("reason", "must be one line of 1 to 300 characters.");
        }
        TenantId tenant = caller.tenant().id();
        if (!catalogs.device(tenant, device).owner().id().equals(tenant)) {
            throw Problem.of(403, "not-the-owner", "Only the owner of a shared device can correct its values.");
        }
        UUID id = corrections.add(tenant, catalogs.point(tenant, device, name).id(), from, to, reason, caller.actor());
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

    private static <T> T required(String field, @Nullable T value) {
        return Optional.ofNullable(value).orElseThrow(() -> Problem.invalid(field, "is required."));
    }
}
