package dev.sluice.system.console;

import static dev.sluice.system.console.ConsolePage.MARKUP;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Page;
import dev.sluice.testing.Api;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TrendsPageChecks {

    @Test
    void trendsShowGapsUseByDayAndCorrectionsAndALinkKeepsTheView() {
        Api acme = Demo.adminOf("acme");
        Instant now = Instant.now();
        acme.put("/devices/boiler", Map.of("protocol", "push")).ok();
        acme.post(
                        "/values",
                        IntStream.range(600, 1440)
                                .filter(ago -> ago < 700 || ago > 1180)
                                .mapToObj(ago -> Map.of(
                                        "device",
                                        "boiler",
                                        "point",
                                        "hours",
                                        "value",
                                        12_350_000 - ago,
                                        "at",
                                        now.minusSeconds(60L * ago).toString()))
                                .toList())
                .ok();
        try (ConsolePage console = Demo.acmeConsole()) {
            console.open("devices/acme/boiler").page.getByLabel("Range").selectOption("1 day");
            console.page.waitForCondition(() -> console.page
                    .evaluate("document.querySelector('.chart')?.plot?.data[3].some(value => value) ?? false")
                    .equals(true));
            String drawn = """
                    () => { const { data, scales, axes } = document.querySelector('.chart').plot;
                      const lines = data[3].filter((value, i) => value != null && data[3][i - 1] == null).length;
                      return [lines, Math.round((scales.x.max - scales.x.min) / 3600), new Set(axes[1]._values).size === axes[1]._values.length] }""";
            assertThat(console.page.evaluate(drawn)).isEqualTo(List.of(2, 24, true));

            console.page.getByText("Open in Trends").click();
            console.page
                    .getByLabel("Device", new Page.GetByLabelOptions().setExact(true))
                    .fill("gas-meter");
            console.page
                    .getByLabel("Point", new Page.GetByLabelOptions().setExact(true))
                    .fill("volume");
            console.press("Add").page.getByLabel("View").selectOption("Use by day");
            console.page.reload();
            console.sees(console.card("Chart"), "boiler/hours")
                    .sees(console.card("Chart"), " m³")
                    .sees("a gap crosses its start or end");
            console.press("Correct values")
                    .fill("From", "2020-01-01T00:00")
                    .fill("Up to", "2090-01-01T00:00")
                    .fill("Reason", MARKUP)
                    .press("Correct")
                    .sees("is in the future")
                    .fill("Up to", "2021-01-01T00:00")
                    .finish("Correct");
            console.press(console.row("Corrections", MARKUP), "Undo")
                    .finish("Undo")
                    .sees("No values are corrected.");
        }
    }
}
