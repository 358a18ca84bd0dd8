package dev.sluice.system.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.local.Ports;
import dev.sluice.opcua.SimulatedPlc;
import dev.sluice.testing.Customer;
import dev.sluice.testing.Installation;
import org.eclipse.milo.opcua.sdk.server.OpcUaServerConfigLimits;
import org.junit.jupiter.api.Test;

class PlcPagesIT {

    @Test
    void anAdminTrustsAPlcAndAddsAPointByBrowsing() {
        Customer customer = Installation.shared().newCustomer();
        try (var plc = new SimulatedPlc(Ports.free(), new OpcUaServerConfigLimits() {}, 0, null);
                var console = ConsolePage.adminOf(customer)) {
            plc.add("speed", 1450, "rpm");
            plc.start();
            console.open("devices")
                    .press("Add a device")
                    .fill("Name", "plc")
                    .choose("Protocol", "opc-ua")
                    .fill("Endpoint", plc.device().get("endpoint").toString())
                    .finish("Save");

            console.sees("is not trusted yet")
                    .press("Review its certificate")
                    .finish("Trust it")
                    .sees("online");
            console.press("Browse").tick("Add speed").finish("Add points");

            console.sees("1450").sees("rpm");
            console.press("Edit").finish("Save");
            assertThat(customer.api().get("/devices/plc").body()).contains("serverCertificate\":\"");
        } finally {
            customer.admin().delete("/devices/plc");
        }
    }
}
