package dev.sluice.iot.device.pointlist;

import dev.sluice.core.access.Caller;
import dev.sluice.core.input.Upload;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.PointDefinition;
import dev.sluice.iot.device.pointlist.TemplateStore.DeviceTemplate;
import dev.sluice.iot.driver.Drivers;
import dev.sluice.iot.driver.Fields;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PatchMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Device templates")
@RestController
@RequestMapping("/api/v1")
@ConditionalOnRole(Role.API)
class DeviceTemplateController {

    /** What a reply adds to a body, so that a reply can be sent back. */
    private static final Set<String> REPORTED = Set.of("tenant", "name", "pointCount", "deviceCount");

    private final TemplateStore store;
    private final DeviceTemplates templates;
    private final DeviceImport deviceImport;
    private final Drivers drivers;

    DeviceTemplateController(
            TemplateStore store, DeviceTemplates templates, DeviceImport deviceImport, Drivers drivers) {
        this.store = store;
        this.templates = templates;
        this.deviceImport = deviceImport;
        this.drivers = drivers;
    }

    @Operation(summary = "List device templates")
    @GetMapping("/device-templates")
    Page<DeviceTemplate> listDeviceTemplates(Caller caller, PageRequest page) {
        return store.list(caller, page);
    }

    @Operation(summary = "Get a device template")
    @GetMapping("/device-templates/{name}")
    DeviceTemplate getDeviceTemplate(Caller caller, @PathVariable String name) {
        return store.require(caller.tenant(), name);
    }

    @Operation(summary = "Make or change a device template", description = "The body has protocol.")
    @PutMapping("/device-templates/{name}")
    DeviceTemplate putDeviceTemplate(
            Caller caller,
            @PathVariable String name,
            @RequestParam(defaultValue = "false") boolean dryRun,
            @RequestBody Map<String, @Nullable Object> body) {
        Fields fields = Fields.of(body);
        REPORTED.forEach(fields::text);
        fields.require("protocol", "Give the protocol of the devices that will follow it.");
        String protocol = fields.text("protocol", "");
        fields.rejectUnread("is not a field of a template, which has only protocol and its point list.");
        fields.throwIfInvalid();
        return templates.put(caller, name, protocol, dryRun);
    }

    @Operation(summary = "Delete a template that no device follows")
    @DeleteMapping("/device-templates/{name}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void deleteDeviceTemplate(Caller caller, @PathVariable String name) {
        templates.delete(caller, name);
    }

    @Operation(summary = "List a template's points")
    @GetMapping("/device-templates/{name}/points")
    Page<Map<String, Object>> listTemplatePoints(Caller caller, @PathVariable String name) {
        return Page.of(store.points(caller.tenant(), name).stream()
                .map(PointDefinition::columns)
                .toList());
    }

    @Operation(
            summary = "Replace the point list of a template and of its devices",
            description = "It takes what a device's list does. History is kept.",
            requestBody =
                    @io.swagger.v3.oas.annotations.parameters.RequestBody(
                            content = @Content(mediaType = "text/csv", schema = @Schema(type = "string"))))
    @PutMapping("/device-templates/{name}/points")
    ImportResult putTemplatePoints(
            Caller caller,
            @PathVariable String name,
            @ParameterObject ImportOptions options,
            HttpServletRequest request)
            throws IOException {
        store.require(caller.tenant(), name);
        PointList list = PointList.read(Upload.of(request, Sheet.MAX_BYTES), drivers.all(), options);
        return templates.replace(caller, name, list, Boolean.TRUE.equals(options.dryRun()));
    }

    @Operation(
            summary = "Change some columns of one point, in a template and its devices",
            description = "Null clears a column. A new name keeps the history.")
    @PatchMapping("/device-templates/{name}/points")
    Map<String, Object> patchTemplatePoint(
            Caller caller,
            @PathVariable String name,
            @RequestParam String point,
            @RequestBody Map<String, @Nullable Object> changes) {
        return templates.edit(caller, name, point, changes);
    }

    @Operation(
            summary = "Register or change all the devices of a table, or none",
            description = "Each row has name, and the fields of PUT /devices/{name}.",
            requestBody =
                    @io.swagger.v3.oas.annotations.parameters.RequestBody(
                            content = @Content(mediaType = "text/csv", schema = @Schema(type = "string"))))
    @PostMapping("/device-imports")
    DeviceImport.DevicesImported importDevices(
            Caller caller, @ParameterObject DeviceImport.Options options, HttpServletRequest request)
            throws IOException {
        return deviceImport.run(caller, Upload.of(request, Sheet.MAX_BYTES), options);
    }
}
