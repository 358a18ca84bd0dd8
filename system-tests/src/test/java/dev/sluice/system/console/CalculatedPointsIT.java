package dev.sluice.system.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.testing.Api;
import dev.sluice.testing.Customer;
import dev.sluice.testing.Installation;
import java.time.Instant;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class CalculatedPointsIT {

    private final Customer customer = Installation.shared().newCustomer();
    private final Api api = customer.api();

    @AutoClose
    private final ConsolePage console = ConsolePage.adminOf(customer);

    @Test
    void anExpressionIsPickedPreviewedSavedAndWorkedOutAgain() {
        api.put("/devices/ahu", Map.of("protocol", "push")).ok();
        api.post(
                        "/values",
                        IntStream.range(0, 100)
                                .mapToObj(n -> Map.of(
                                        "device",
                                        "ahu",
                                        "point",
                                        "supply",
                                        "value",
                                        21 - n / 10,
                                        "at",
                                        Instant.now().minusSeconds(60L * n).toString()))
                                .toList())
                .expect(202);
        await().until(() ->
                !api.get("/values/history?device=ahu&point=supply").items().isEmpty());

        console.open("devices/" + customer.name() + "/ahu")
                .press("Add a calculated point")
                .fill("Input point", "supply")
                .press("Its value");
        console.page.keyboard().type(" * * 2");
        console.fill("Name", "twice").press("Preview").sees("at character 19");
        console.fill("Expression", "point(\"supply\") * 2")
                .press("Preview")
                .sees("Now: 42")
                .sees("The last day")
                .finish("Save");
        console.sees(console.row("Points", "twice"), "42");
        console.press(console.row("Points", "twice"), "Recalculate")
                .fill("From", "2026-01-01T00:00")
                .finish("Recalculate");

        console.sees(console.card("Recalculations"), "completed");
        assertThat(api.all("/values/history?device=ahu&point=twice")).hasSize(100);
    }
}
