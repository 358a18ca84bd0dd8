package dev.sluice.iot.device.pointlist;

import dev.sluice.core.access.Caller;
import dev.sluice.core.input.Upload;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.DeviceDefinition;
import dev.sluice.iot.device.DeviceStore;
import dev.sluice.iot.device.PointDefinition;
import dev.sluice.iot.device.question.Questions;
import dev.sluice.iot.driver.Drivers;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.PatchMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Points")
@RestController
@RequestMapping("/api/v1")
@ConditionalOnRole(Role.API)
class PointListController {

    private final DeviceStore devices;
    private final Drivers drivers;
    private final DeviceLists lists;
    private final SiteImport siteImport;
    private final Questions questions;
    private final StateTexts stateTexts;

    PointListController(
            DeviceStore devices,
            Drivers drivers,
            DeviceLists lists,
            SiteImport siteImport,
            Questions questions,
            StateTexts stateTexts) {
        this.stateTexts = stateTexts;
        this.devices = devices;
        this.drivers = drivers;
        this.lists = lists;
        this.siteImport = siteImport;
        this.questions = questions;
    }

    @Operation(
            summary = "Replace a device's point list",
            description =
                    "Takes CSV, TSV, .xlsx or a JSON array: Sluice's own columns, VOLTTRON, ioBroker, EDE, or any other with map. With application/yaml, Home Assistant's. History is kept.",
            requestBody =
                    @io.swagger.v3.oas.annotations.parameters.RequestBody(
                            content = @Content(mediaType = "text/csv", schema = @Schema(type = "string"))))
    @PutMapping("/devices/{name}/points")
    ImportResult putPoints(
            Caller caller,
            @PathVariable String name,
            @ParameterObject ImportOptions options,
            HttpServletRequest request)
            throws IOException {
        devices.require(caller.tenant(), name);
        return lists.replace(caller, name, read(request, options), Boolean.TRUE.equals(options.dryRun()));
    }

    @Operation(
            summary = "Check a point list for a protocol, with no device",
            requestBody =
                    @io.swagger.v3.oas.annotations.parameters.RequestBody(
                            content = @Content(mediaType = "text/csv", schema = @Schema(type = "string"))))
    @PostMapping("/point-lists/check")
    ImportResult checkPoints(
            Caller caller,
            @RequestParam String protocol,
            @ParameterObject ImportOptions options,
            HttpServletRequest request)
            throws IOException {
        PointList list = read(request, options);
        List<PointDefinition> points = list.parseAll(drivers.of(protocol));
        ListKeeper.checkScope(caller, List.of(), points);
        return ImportResult.of(list, points, List.of(), true);
    }

    @Operation(
            summary = "Change some columns of one point",
            description = "Null clears a column. A new name keeps the history.")
    @PatchMapping("/devices/{name}/points")
    Map<String, Object> patchPoint(
            Caller caller,
            @PathVariable String name,
            @RequestParam String point,
            @RequestBody Map<String, @Nullable Object> changes) {
        return lists.edit(caller, name, point, changes);
    }

    @Operation(
            summary = "Remove every point of a device",
            description = "History is kept, and returns with a point of the same name.")
    @DeleteMapping("/devices/{name}/points")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void deletePoints(Caller caller, @PathVariable String name) {
        lists.clear(caller, name);
    }

    @Operation(
            summary = "Add a BACnet device's objects, or an OPC UA server's variables, to its point list",
            description = "Points already listed stay as they are.")
    @PostMapping("/devices/{name}/points/discover")
    ImportResult discoverPoints(
            Caller caller, @PathVariable String name, @RequestParam(defaultValue = "false") boolean dryRun) {
        return lists.extend(caller, name, questions.discoverPoints(devices.require(caller.tenant(), name)), dryRun);
    }

    @Operation(
            summary = "Replace the point lists of all the devices that a file covers",
            description =
                    "Its device column holds names, BACnet instances or unit ids. createAs registers missing devices under that protocol. Numbers are looked up within site.",
            requestBody =
                    @io.swagger.v3.oas.annotations.parameters.RequestBody(
                            content = @Content(mediaType = "text/csv", schema = @Schema(type = "string"))))
    @PostMapping("/point-imports")
    ImportResult.OfMany importPoints(
            Caller caller,
            @ParameterObject ImportOptions options,
            @RequestParam(required = false) @Nullable String createAs,
            @RequestParam(defaultValue = "true") boolean enabled,
            @RequestParam(required = false) @Nullable String site,
            HttpServletRequest request)
            throws IOException {
        if (createAs != null && DeviceDefinition.isPolled(createAs)) {
            caller.requireAdmin("Registering devices that Sluice connects to");
        }
        SiteImport.Creation creation = createAs == null ? null : new SiteImport.Creation(createAs, enabled);
        return siteImport.run(caller, read(request, options), site, creation, Boolean.TRUE.equals(options.dryRun()));
    }

    @Operation(
            summary = "Name the states of points from an EDE state texts file",
            description = "It applies to one device, or to those of a site.",
            requestBody =
                    @io.swagger.v3.oas.annotations.parameters.RequestBody(
                            content = @Content(mediaType = "text/csv", schema = @Schema(type = "string"))))
    @PostMapping("/state-texts")
    StateTexts.StatesNamed importStateTexts(
            Caller caller,
            @RequestParam(defaultValue = DeviceDefinition.DEFAULT_SITE) String site,
            @RequestParam(required = false) @Nullable String device,
            @RequestParam(required = false) @Nullable String charset,
            HttpServletRequest request)
            throws IOException {
        Predicate<Device> chosen = device == null
                ? any -> any.definition().site().equals(site)
                : devices.require(caller.tenant(), device)::equals;
        return stateTexts.apply(caller, Upload.of(request, Sheet.MAX_BYTES), charset, chosen);
    }

    private PointList read(HttpServletRequest request, ImportOptions options) throws IOException {
        return PointList.read(Upload.of(request, Sheet.MAX_BYTES), drivers.all(), options);
    }
}
