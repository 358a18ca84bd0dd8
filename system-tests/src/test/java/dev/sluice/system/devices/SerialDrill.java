package dev.sluice.system.devices;

import static dev.sluice.testing.ModbusPeer.HOLDING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.ModbusPeer;
import dev.sluice.testing.Scratch;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Serial RTU on a pair of pseudo-terminals. It needs socat. */
class SerialDrill {

    @TempDir
    Path folder;

    @Test
    void unitsOnOneLineArePolledAndWrittenAndReturnWithThePort() throws Exception {
        try (Site site = Site.shared();
                ModbusPeer peer = ModbusPeer.rtu().set(1, HOLDING, 0, 11).set(2, HOLDING, 0, 0x0D0A)) {
            for (int unit = 1; unit <= 2; unit++) {
                site.device(
                        "unit-" + unit,
                        Map.of(
                                "protocol",
                                "modbus-rtu",
                                "serialPort",
                                folder.resolve("master").toString(),
                                "baudRate",
                                19_200,
                                "unitId",
                                unit,
                                "pollInterval",
                                "200ms"));
                site.holding("unit-" + unit, "name,address,writable\nn,0,true");
            }
            assertThat(site.awaitStatus("unit-1", "offline").get("lastError").asString())
                    .contains("serial port");

            Process cable = plugIn(peer);
            site.awaitLatest("unit-1", Map.of("n", "11"));
            site.awaitLatest("unit-2", Map.of("n", "3338"));
            assertThat(site.write("unit-2", "n", -5).at("/response/readBack").asInt())
                    .isEqualTo(-5);

            cable.destroy();
            cable.waitFor();
            site.awaitLatest("unit-1", Map.of("n", "bad"));
            cable = plugIn(peer);
            site.awaitLatest("unit-1", Map.of("n", "11"));
            cable.destroy();
        }
    }

    private Process plugIn(ModbusPeer peer) throws IOException {
        Path slave = folder.resolve("slave");
        Process socat = new ProcessBuilder(
                        "socat", "pty,raw,echo=0,link=" + folder.resolve("master"), "pty,raw,echo=0,link=" + slave)
                .start();
        Scratch.closeAtExit(socat::destroy);
        Site.patiently().until(() -> Files.exists(slave));
        var units = new Thread(() -> {
            try (var in = new FileInputStream(slave.toFile());
                    var out = new FileOutputStream(slave.toFile())) {
                peer.serve(in, out);
            } catch (IOException | InterruptedException e) {
                // The cable was pulled.
            }
        });
        units.setDaemon(true);
        units.start();
        return socat;
    }
}
