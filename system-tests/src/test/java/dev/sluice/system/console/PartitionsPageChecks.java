package dev.sluice.system.console;

import org.junit.jupiter.api.Test;

class PartitionsPageChecks {

    @Test
    void thePartitioningIsChanged() {
        try (ConsolePage console = Demo.adminConsole()) {
            console.open("partitions")
                    .press("Change partitioning")
                    .fill("Partitions", "5")
                    .finish("Save")
                    .sees("5 partitions");
        }
    }
}
