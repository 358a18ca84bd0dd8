package dev.sluice.system.console;

import static dev.sluice.system.console.ConsolePage.MARKUP;

import dev.sluice.testing.ModbusPeer;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class TemplatesPageChecks {

    @Test
    void metersComeFromATemplateAndAMarkerIsFoundAndSet() throws IOException {
        try (ModbusPeer peer = ModbusPeer.tcp().set(1, ModbusPeer.HOLDING, 0, 0xFFFF, 0xFFFF, 3);
                ConsolePage console = Demo.adminConsole()) {
            console.open("templates")
                    .press("Add a template")
                    .choose("Tenant", "globex")
                    .fill("Name", "inverter")
                    .finish("Save");
            console.sees("No points yet")
                    .press("Import point list")
                    .attach(
                            "inverter.yaml",
                            "- {name: energy, address: 0, data_type: uint32, scale: 0.1}\n- {name: state, address: 2}")
                    .press("Dry run")
                    .finish("Import");
            console.press(console.row("Points", "state"), "Change")
                    .fill("States", "3=Fault")
                    .fill("Description", MARKUP)
                    .finish("Save");
            console.press("Import devices")
                    .attach(
                            "devices.csv",
                            "name,host,port\nroof,127.0.0.1," + peer.device(1).get("port"))
                    .press("Dry run")
                    .sees("1 new")
                    .finish("Import");
            console.open("devices/globex/roof")
                    .sees("At the extreme of uint32")
                    .sees("Fault")
                    .sees(MARKUP);

            console.open("templates/globex/inverter").sees("1 device");
            console.press(console.row("Points", "energy"), "Change")
                    .fill("No-data markers", "0xFFFFFFFF")
                    .finish("Save");
            console.open("devices/globex/roof").sees("no-data marker");
            console.press("Edit")
                    .choose("Protocol", "mqtt")
                    .fill("Password", "x")
                    .finish("Back");
            console.press("Delete").finish("Delete");
        }
    }
}
