package dev.sluice.system.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import dev.sluice.testing.Api;
import dev.sluice.testing.Customer;
import dev.sluice.testing.Installation;
import dev.sluice.testing.Relay;
import java.io.IOException;
import java.net.URI;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BoardsIT {

    @Test
    void aBoardIsMadeWithoutJsonAndItsWallLinkComesThroughAnOutageUntilItIsRevoked() throws IOException {
        Customer customer = Installation.shared().newCustomer();
        Api api = customer.api();
        for (String building : List.of("north", "south")) {
            api.put("/devices/" + building + "-fan", Map.of("protocol", "push", "labels", Map.of("building", building)))
                    .ok();
            api.put(
                            "/devices/" + building + "-fan/points",
                            List.of(Map.of("name", "state", "states", "0=Stopped|1=Running")))
                    .ok();
            api.post(
                            "/values",
                            List.of(Map.of(
                                    "device",
                                    building + "-fan",
                                    "point",
                                    "state",
                                    "value",
                                    building.equals("north") ? 0 : 1)))
                    .ok();
        }
        try (var console = ConsolePage.adminOf(customer);
                var line = new Relay(api.address().getPort());
                var wall = new ConsolePage(api.address())) {
            console.open("boards")
                    .press("Add a board")
                    .fill("Name", "plant")
                    .fill("Pick by label", "building")
                    .finish("Save");
            console.press("Add a tile")
                    .fill("Title", "Fan")
                    .fill("Point 1", "state")
                    .finish("Save");
            console.sees(console.card("Fan"), "Stopped");
            console.page
                    .getByLabel("building", new Page.GetByLabelOptions().setExact(true))
                    .selectOption("south");
            console.sees(console.card("Fan"), "Running")
                    .press("Make a wall link")
                    .press("Make link");
            URI link = URI.create(console.page.locator(".secret").textContent());
            console.finish("Close");

            wall.page.navigate("http://127.0.0.1:" + line.port() + link.getPath() + "#" + link.getFragment());
            wall.sees("plant · south").sees(wall.card("Fan"), "Running");
            line.cut();
            wall.sees("Not live");
            api.post("/values", List.of(Map.of("device", "south-fan", "point", "state", "value", 0)))
                    .ok();
            line.moveTo(api.address().getPort());
            wall.sees(wall.card("Fan"), "Stopped");
            console.press("Revoke").finish("Revoke");

            wall.sees("has been revoked");
            assertThat(wall.card("Fan").count()).isZero();
        }
    }

    @Test
    void aChartIsDrawnOnceItNearsTheScreenOrThePageIsPrinted() {
        Api api = Installation.shared().newCustomer().api();
        api.put("/devices/meter", Map.of("protocol", "push")).ok();
        api.post("/values", List.of(Map.of("device", "meter", "point", "load", "value", 1)))
                .ok();
        var trend = Map.of("type", "trend", "points", List.of(Map.of("device", "meter", "point", "load")));
        api.put("/boards/long", Map.of("tiles", Collections.nCopies(100, trend)))
                .ok();
        URI link = URI.create(api.post("/boards/long/links", Map.of("name", "Hall"))
                .ok()
                .json()
                .get("url")
                .asString());
        try (var wall = new ConsolePage(api.address())) {
            wall.page.navigate(api.address() + link.getPath() + "#" + link.getFragment());
            Locator charts = wall.page.locator(".chart");

            charts.first().locator("canvas").waitFor();
            assertThat(charts.last().locator("canvas").count()).isZero();

            charts.last().scrollIntoViewIfNeeded();
            charts.last().locator("canvas").waitFor();

            wall.page.pdf();
            assertThat(charts.locator("canvas").count()).isEqualTo(100);
        }
    }
}
