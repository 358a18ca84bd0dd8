package dev.sluice.iot.device.inventory;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.LabelParameter;
import dev.sluice.core.access.Labels;
import dev.sluice.core.access.OpenToLimited;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.DryRun;
import dev.sluice.iot.device.DeviceDefinition;
import dev.sluice.iot.device.DeviceStore;
import dev.sluice.iot.device.DeviceTags;
import dev.sluice.iot.pipeline.ingest.IngestStreams;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.security.cert.CertificateEncodingException;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.pem.PemContent;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Devices")
@RestController
@RequestMapping("/api/v1/devices")
@ConditionalOnRole(Role.API)
class DeviceController {

    private static final String CERTIFICATE = "application/pkix-cert";

    private final Inventory inventory;
    private final DeviceStore devices;
    private final DeviceViews views;
    private final IngestStreams ingest;

    DeviceController(Inventory inventory, DeviceStore devices, DeviceViews views, IngestStreams ingest) {
        this.inventory = inventory;
        this.devices = devices;
        this.views = views;
        this.ingest = ingest;
    }

    @Operation(
            summary = "List devices, shared ones included",
            description = "q matches any part of the name or of a label.")
    @OpenToLimited
    @LabelParameter
    @GetMapping
    Page<DeviceView> listDevices(
            Caller caller,
            @RequestParam(required = false) @Nullable DeviceStatus status,
            @RequestParam(required = false) @Nullable Boolean noPoller,
            @RequestParam(defaultValue = "") String q,
            @RequestParam(required = false) @Nullable String site,
            HttpServletRequest request,
            PageRequest page) {
        return views.list(caller, status, noPoller, q, Labels.inQuery(request), site, page);
    }

    @Operation(summary = "Get a device with its status")
    @GetMapping("/{name}")
    @OpenToLimited
    DeviceView getDevice(Caller caller, @PathVariable String name) {
        return views.of(caller, devices.requireVisible(caller.tenant(), name));
    }

    @Operation(
            summary = "Register or change a device",
            description =
                    "The body has protocol (push, calculated, modbus-tcp, modbus-rtu-over-tcp, modbus-rtu, bacnet-ip, opc-ua or mqtt), enabled, template, "
                            + "labels, parameters, sharedWith, pollInterval, timeout, heartbeat, site, and the protocol's own settings, such as host, "
                            + "port, unitId and deviceInstance. All but push and calculated need an admin key.")
    @PutMapping("/{name}")
    DeviceView putDevice(
            Caller caller,
            @PathVariable String name,
            @RequestParam(defaultValue = "false") boolean dryRun,
            @RequestBody Map<String, @Nullable Object> body,
            HttpServletResponse response) {
        if (dryRun) {
            Inventory.Trial trial = inventory.tryOut(caller, name, body);
            response.setHeader(DryRun.CHANGES_SECRETS, Boolean.toString(trial.changesSecrets()));
            return trial.shown();
        }
        DeviceView saved = inventory.put(caller, name, body);
        if (body.containsKey("sharedWith") || body.containsKey(DeviceTags.LABELS.field)) {
            ingest.announceNewSettings();
        }
        return saved;
    }

    @Operation(summary = "Download the certificate that Sluice shows to the device, for its trust list")
    @GetMapping(path = "/{name}/certificate")
    @ApiResponse(
            responseCode = "200",
            description = "In DER",
            content = @Content(mediaType = CERTIFICATE, schema = @Schema(type = "string", format = "binary")))
    ResponseEntity<byte[]> getClientCertificate(Caller caller, @PathVariable String name)
            throws CertificateEncodingException {
        if (!(devices.require(caller.tenant(), name).definition().settings().get(DeviceDefinition.CLIENT_CERTIFICATE)
                instanceof String pem)) {
            throw Problem.conflict("Sluice shows no certificate to this device.");
        }
        return ResponseEntity.ok()
                .header(HttpHeaders.CONTENT_TYPE, CERTIFICATE)
                .body(PemContent.of(pem).getCertificates().get(0).getEncoded());
    }

    record NewName(@Nullable String name) {}

    @Operation(summary = "Rename a device. It keeps its history, and what names it follows")
    @PostMapping("/{name}/rename")
    DeviceView renameDevice(Caller caller, @PathVariable String name, @RequestBody NewName body) {
        DeviceView renamed = inventory.rename(caller, name, body.name());
        ingest.announceNewSettings();
        return renamed;
    }

    @Operation(summary = "Delete a device, with its points and their history")
    @DeleteMapping("/{name}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void deleteDevice(Caller caller, @PathVariable String name) {
        inventory.delete(caller, name);
    }
}
