package dev.sluice.system.console;

import static dev.sluice.system.console.ConsolePage.MARKUP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sluice.testing.Response;
import org.junit.jupiter.api.Test;

class DevicesPageChecks {

    @Test
    void aPointListIsTriedImportedAndWrittenToAfterAConfirmation() {
        try (ConsolePage console = Demo.acmeConsole()) {
            console.open("devices/acme/roof-inverter").sees("Last error").press("Import point list");
            console.attach("map.csv", "name;address;type\n" + MARKUP + ";40003;int16\n")
                    .press("Dry run")
                    .sees(console.page.locator("dialog .failure"), "Set “Addressing” to wire");
            console.choose("Addressing", "modicon")
                    .press("Dry run")
                    .sees("holding 2 int16")
                    .finish("Import")
                    .sees(console.card("Points"), MARKUP);

            console.open("devices/acme/main-meter").press(console.row("Points", "demand limit"), "Write");
            console.page.locator("dialog input").fill("72");
            console.press("Review").sees("This changes equipment");
            assertThat(Demo.adminOf("acme")
                            .get("/task-groups?action=point-write")
                            .items())
                    .isEmpty();
            console.press("Write to equipment")
                    .sees("now reads 72")
                    .finish("Close")
                    .sees(console.row("Points", "demand limit"), "72");
        }
    }

    @Test
    void aBacnetDeviceIsDiscoveredAndItsObjectsImported() {
        Response simulated = Demo.adminOf("acme").get("/devices/ahu-1");
        assumeTrue(System.getProperty("withoutBacnet") == null);
        try (ConsolePage console = Demo.adminConsole()) {
            console.open("devices")
                    .press("Discover BACnet")
                    .fill("Address", "127.0.0.1")
                    .fill("Port", simulated.ok().json().get("port").asString())
                    .press("Discover");
            console.press("Add")
                    .choose("Tenant", "globex")
                    .fill("Name", "found")
                    .finish("Save");
            console.press("Import objects")
                    .press("Dry run")
                    .sees("Nothing is stored yet")
                    .finish("Import")
                    .sees(console.row("Points", "supply setpoint"), "good");

            console.press(console.row("Points", "supply setpoint"), "Change")
                    .tick("Writable")
                    .finish("Save");
            console.press(console.row("Points", "supply setpoint"), "Write");
            console.page.locator("#field-value").fill("19");
            console.fill("Priority", "8")
                    .press("Review")
                    .press("Write to equipment")
                    .sees("Written.")
                    .finish("Close");
            console.press(console.row("Points", "supply setpoint"), "Write");
            console.page.locator("#field-value").fill("23");
            console.press("Review")
                    .press("Write to equipment")
                    .sees("A higher priority may override it")
                    .finish("Close");
        }
    }
}
