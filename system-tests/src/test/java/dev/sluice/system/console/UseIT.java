package dev.sluice.system.console;

import dev.sluice.testing.Customer;
import dev.sluice.testing.Installation;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class UseIT {
    private final Customer customer = Installation.shared().newCustomer();

    @AutoClose
    private final ConsolePage console = ConsolePage.adminOf(customer);

    @Test
    void aPumpsPastIsImportedAndItsUseShownOnceThePersonHasSaidHowItCounts() {
        customer.api().put("/devices/pump", Map.of("protocol", "push")).ok();
        LocalDateTime start = LocalDate.now(ZoneOffset.UTC).minusDays(6).atStartOfDay();
        String file = IntStream.range(0, 96)
                .mapToObj(hour -> start.plusHours(hour) + ";" + (hour % 24 < 12 ? "0" : "12,5") + "\n")
                .collect(Collectors.joining("", "Time;today\n", ""));

        console.open("devices/" + customer.name() + "/pump")
                .press("Import past values")
                .attach("old.csv", file)
                .fill("Time zone of the file", "UTC")
                .press("Dry run")
                .sees("96 values of 1 point would be imported")
                .sees("A new point")
                .press("Import")
                .sees("are imported")
                .finish("Close");
        console.open("trends?points=pump/today&view=1d")
                .sees("could mean more than one thing")
                .press("Say how it counts")
                .choose("Counter", "resetting")
                .finish("Save")
                .sees(console.card("Chart"), "12.5")
                .sees("the counter started again")
                .sees("only a part of it");
        console.press("Correct values")
                .choose("Correction", "factor")
                .fill("From", start.minusDays(1).toString())
                .fill("Up to", start.plusDays(5).toString())
                .fill("Factor", "3")
                .fill("Reason", "wrong pulse weight")
                .finish("Correct")
                .sees(console.card("Chart"), "37.5")
                .sees("Multiplied by 3");
    }
}
