package dev.sluice.system.devices;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.local.Ports;
import dev.sluice.system.Counterpart;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A meter served by pymodbus. */
class ModbusInterop {

    @ParameterizedTest
    @ValueSource(strings = {"tcp", "rtu-over-tcp"})
    void everyRowReadsItsExpectedValueEverywhere(String framing) throws IOException {
        String list = Files.readString(Counterpart.file("counterparts/modbus-points.csv"));
        Map<String, String> expected = list.lines()
                .skip(1)
                .map(line -> line.split(","))
                .collect(Collectors.toMap(cells -> cells[0], cells -> cells[12]));
        int port = Ports.free();
        try (Site site = Site.shared();
                Counterpart meter =
                        Counterpart.start(Counterpart.file("counterparts/modbus-device.py"), port, framing)) {
            // A gap this wide bridges the registers that the meter lacks.
            site.device(
                    "meter",
                    Map.of(
                            "protocol",
                            "modbus-" + framing,
                            "host",
                            "127.0.0.1",
                            "port",
                            port,
                            "pollInterval",
                            "250ms",
                            "maxGap",
                            100));
            assertThat(site.points("meter", "addressing=wire", list).ok().json().get("ignoredColumns"))
                    .hasToString("[\"expected\"]");

            site.awaitEverywhere("meter", expected);

            assertThat(site.write("meter", "volts CDAB", 400.25).get("response"))
                    .hasToString("{\"previous\":230.1,\"readBack\":400.25}");
            assertThat(site.write("meter", "급기 온도 설정", 18.5).get("response"))
                    .hasToString("{\"previous\":21.5,\"readBack\":18.5}");
            assertThat(site.write("meter", "pump", false).get("response"))
                    .hasToString("{\"previous\":true,\"readBack\":false}");
            assertThat(meter.process().isAlive()).isTrue();
        }
    }
}
