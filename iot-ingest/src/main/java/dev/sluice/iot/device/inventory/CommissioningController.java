package dev.sluice.iot.device.inventory;

import dev.sluice.core.access.Caller;
import dev.sluice.core.page.Page;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.DeviceStore;
import dev.sluice.iot.device.question.Questions;
import dev.sluice.iot.driver.Drivers;
import dev.sluice.iot.driver.Fields;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.JsonNode;

/** The routes that have a poller look at the network now. */
@Tag(name = "Devices")
@RestController
@RequestMapping("/api/v1")
@ConditionalOnRole(Role.API)
class CommissioningController {

    private final DeviceStore devices;
    private final Drivers drivers;
    private final Questions questions;

    CommissioningController(DeviceStore devices, Drivers drivers, Questions questions) {
        this.devices = devices;
        this.drivers = drivers;
        this.questions = questions;
    }

    @Operation(
            summary = "Read from a device now",
            description =
                    "The body names a point, or a Modbus table, address, addressing and length, or a BACnet objectType, "
                            + "instance and property, or an OPC UA nodeId, or in browse the node whose children to list. With no body, the first 100 listed points are read. "
                            + "Modbus replies show the raw registers in every type and byte order.")
    @PostMapping("/devices/{name}/test-read")
    JsonNode testRead(
            Caller caller,
            @PathVariable String name,
            @RequestBody(required = false) @Nullable Map<String, @Nullable Object> body) {
        return questions.testRead(devices.require(caller.tenant(), name), body == null ? Map.of() : body);
    }

    @Operation(
            summary = "Find BACnet devices with Who-Is",
            description = "The body may have address (else it is a broadcast), port, wait, low, high and site.")
    @PostMapping("/admin/discoveries")
    Page<JsonNode> discoverDevices(@RequestBody(required = false) @Nullable Map<String, @Nullable Object> body) {
        var request = new LinkedHashMap<String, @Nullable Object>(body == null ? Map.of() : body);
        Fields fields = Fields.of(request);
        String protocol = fields.text("protocol", "bacnet-ip");
        String site = DeviceForm.site(fields);
        fields.throwIfInvalid();
        drivers.require(protocol);
        request.keySet().removeAll(Set.of("protocol", "site"));
        return Page.of(
                questions.discoverDevices(site, protocol, request).valueStream().toList());
    }
}
