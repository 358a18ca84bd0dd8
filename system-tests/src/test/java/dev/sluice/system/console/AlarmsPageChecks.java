package dev.sluice.system.console;

import static dev.sluice.system.console.ConsolePage.MARKUP;
import static org.awaitility.Awaitility.await;

import dev.sluice.testing.Api;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AlarmsPageChecks {

    @Test
    void alarmsAreAcknowledgedAndShelvedAndDeadLettersReplayed() {
        Api acme = Demo.adminOf("acme");
        try (ConsolePage console = Demo.acmeConsole()) {
            console.open("alarms")
                    .press("Add a rule")
                    .fill("Name", "flood")
                    .fill("Threshold", "5")
                    .fill("Device 1", "sump")
                    .press("Save")
                    .sees("matches no point")
                    .finish("Close");
            console.open("subscriptions")
                    .press("Add a subscription")
                    .fill("Name", "pumps")
                    .fill("Device 1", "sump")
                    .finish("Save");
            console.press(console.row("Subscriptions", "pumps"), "Add group")
                    .fill("Name", "crew")
                    .fill("Redeliver after", "100ms")
                    .fill("Most deliveries", "1")
                    .finish("Save");
            acme.put("/devices/sump", Map.of("protocol", "push")).ok();
            acme.post("/values", "{\"device\":\"sump\",\"point\":\"level\",\"value\":9007199254740993}")
                    .ok();
            await().atMost(Duration.ofMinutes(1)).until(() -> {
                acme.post("/subscriptions/pumps/groups/crew/pull", Map.of("consumer", "c"))
                        .ok();
                return acme.get("/subscriptions/pumps/groups/crew")
                                .json()
                                .get("deadLetters")
                                .asInt()
                        == 1;
            });

            console.press(console.row("Consumer groups", "crew"), "Dead letters")
                    .sees("sump / level = 9007199254740993")
                    .press("Replay all")
                    .sees("There are no dead letters");

            console.open("alarms")
                    .press(console.row("Active", "flood"), "Acknowledge")
                    .fill("Note", MARKUP)
                    .finish("Acknowledge")
                    .sees(console.row("Active", "flood"), MARKUP);
            console.press(console.row("Active", "flood"), "Shelve")
                    .finish("Shelve")
                    .sees("Shelf ends");
        }
    }

    @Test
    void aRuleWarnsAndNotifiesAndItsAlarmsAreAcknowledgedTogether() {
        Api acme = Demo.adminOf("acme");
        acme.put("/devices/doors", Map.of("protocol", "push")).ok();
        try (ConsolePage console = Demo.acmeConsole()) {
            console.open("alarms?q=door-open")
                    .press("Add a rule")
                    .fill("Name", "door-open")
                    .fill("Threshold", "0")
                    .fill("Device 1", "doors")
                    .choose("Notify through", "send-message")
                    .choose("Notify through (step 2)", "send-message")
                    .fill("If not acknowledged after (step 2)", "15m")
                    .press("Save")
                    .sees("doors / * matches no point.")
                    .finish("Close");
            acme.post(
                            "/values",
                            Stream.of("east", "west")
                                    .map(door -> Map.of("device", "doors", "point", door, "value", 1))
                                    .toList())
                    .ok();

            console.sees(console.row("Rules", "door-open"), "send-message, send-message after 15m")
                    .sees(console.card("Active"), "doors / west");
            console.page.getByLabel("Select all on this page").check();
            console.press("Acknowledge selected")
                    .sees("Acknowledge 2 alarms")
                    .finish("Acknowledge")
                    .sees("2 warning · 0 info · 0 not acknowledged");
        }
    }
}
