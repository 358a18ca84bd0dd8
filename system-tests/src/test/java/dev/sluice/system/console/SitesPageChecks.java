package dev.sluice.system.console;

import dev.sluice.testing.Api;
import dev.sluice.testing.SluiceNode;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SitesPageChecks {
    private final SluiceNode demo = Demo.shared();

    @Test
    void sitesShowTheirEdgesAndMakeKeysAndADeviceWithNoPollerSaysSo() {
        Api acme = Demo.adminOf("acme");
        acme.put("/devices/depot-meter", Map.of("protocol", "modbus-tcp", "host", "127.0.0.1", "site", "depot"))
                .ok();
        try (ConsolePage console = Demo.adminConsole()) {
            console.open("").sees(console.row("Offline devices", "depot-meter"), "its site has no poller");
            console.open("sites")
                    .sees(console.row("Sites", "annex"), "online")
                    .sees(console.row("Sites", "depot"), "no poller");
            console.press(console.row("Sites", "depot"), "Make a key")
                    .fill("Name of the key", "plant room")
                    .press("Make key")
                    .sees("SLUICE_URL=" + demo.address() + " SLUICE_SITE_KEY=sluice_site.")
                    .finish("Close");
            console.open("sites/depot/keys")
                    .press(console.row("Keys", "plant room"), "Revoke")
                    .finish("Revoke")
                    .sees("No keys.");
            console.open("devices/acme/annex-meter").sees(console.row("Points", "frequency"), "good");
        }
        acme.delete("/devices/depot-meter").ok();
    }
}
