package dev.sluice.iot.edge;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/** Reads this machine's clocks. */
final class Machines {
    private Machines() {}

    /** Linux says which boot this is, so a restart of the edge keeps what it had measured. Elsewhere each start is a boot. */
    static EdgeClock.Machine local() {
        try {
            // A container may count its uptime from its own start, under the host's boot id.
            String id =
                    Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip() + " "
                            + Files.getFileStore(Path.of("/proc/uptime")).type();
            long uptime = Math.round(1000
                    * Double.parseDouble(
                            Files.readString(Path.of("/proc/uptime")).split(" ", 2)[0]));
            if (id.endsWith(" proc")) {
                return startingAt(id, uptime);
            }
        } catch (IOException e) {
            // Not Linux.
        }
        return startingAt(UUID.randomUUID().toString(), 0);
    }

    private static EdgeClock.Machine startingAt(String bootId, long uptime) {
        long start = System.nanoTime();
        return new EdgeClock.Machine(
                bootId,
                System::currentTimeMillis,
                () -> uptime + TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start));
    }
}
