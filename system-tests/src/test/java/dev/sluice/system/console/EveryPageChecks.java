package dev.sluice.system.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.SluiceNode;
import java.util.Map;
import org.junit.jupiter.api.Test;

class EveryPageChecks {
    private final SluiceNode demo = Demo.shared();

    @Test
    void theVersionIsShown() {
        try (ConsolePage console = Demo.acmeConsole()) {
            console.sees("Version " + System.getProperty("sluice.version"));
        }
    }

    @Test
    void everyPageFillsWithoutAnErrorAndFitsANarrowScreen() {
        // The two lists that grow are searched, as the demo may have run for long.
        Map<String, String> pages = Map.of(
                "",
                "PostgreSQL",
                "task-groups?q=Newsletter",
                "Newsletter 1",
                "partitions",
                "→",
                "devices",
                "roof-inverter",
                "devices/acme/main-meter",
                "History of",
                "subscriptions",
                "billing-1",
                "alarms",
                "peak-demand",
                "settings/actions",
                "send-message",
                "settings/limits",
                "sync-contacts",
                "settings/audit?q=peak-demand",
                "/alarm-rules/peak-demand");
        try (ConsolePage console = Demo.adminConsole()) {
            console.page.setViewportSize(380, 800);
            pages.forEach((place, text) -> {
                console.open(place).sees(console.page.locator("main"), text);
                console.page.waitForCondition(
                        () -> console.page.getByText("Loading…").count() == 0);
                assertThat(console.page.locator(".failure").allTextContents())
                        .as(place)
                        .isEmpty();
                assertThat(console.page.evaluate("document.documentElement.scrollWidth"))
                        .as(place)
                        .isEqualTo(380);
            });
            console.page.navigate(demo.address() + "/swagger-ui.html");
            console.sees("/api/v1/actions");
            // Of so many routes, Swagger UI draws only those in view.
            console.page.waitForCondition(() -> {
                console.page.mouse().wheel(0, 200);
                return console.page.getByText("/api/v1/task-groups").count() > 0;
            });
        }
    }
}
