package dev.sluice.system.devices;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.system.Counterpart;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Lists that other projects publish. No device here is enabled. */
class PointListInterop {

    private final Site site = Site.shared();

    @BeforeEach
    void register() {
        site.device("meter", Map.of("protocol", "modbus-tcp", "host", "127.0.0.1", "enabled", false));
        site.device("ahu", Map.of("protocol", "bacnet-ip", "host", "127.0.0.1", "enabled", false));
    }

    @AfterEach
    void close() {
        site.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            iobroker-sdm630-input.tsv      | meter | addressing=modicon            | 85 | 1  | table=input address=2 type=float32 byteOrder=ABCD unit=V
            iobroker-solaredge-holding.tsv | meter | addressing=wire&table=holding | 49 | 22 | address=40093 type=uint32 scale=0.001 scaleFactorAddress=40095
            volttron-battery-meter.csv     | meter | addressing=one-based          | 74 | 0  | table=holding address=398 byteOrder=CDAB writable=true
            volttron-bacnet.csv            | ahu   |                               | 84 | 1  | name=DischargeAirTemperature objectType=analog-input instance=3000109
            """)
    void importsAndSurvivesAnExport(String file, String device, String query, int count, int row, String columns)
            throws IOException {
        JsonNode points = site.points(
                        device,
                        requireNonNullElse(query, ""),
                        Files.readAllBytes(Counterpart.file("point-lists/" + file)))
                .ok()
                .json()
                .get("points");

        assertThat(points).hasSize(count);
        for (String column : columns.split(" ")) {
            assertThat(points.get(row).get(column.split("=")[0]).asString()).isEqualTo(column.split("=")[1]);
        }
        String exported = site.api()
                .withHeader("Accept", "text/csv")
                .get("/devices/" + device + "/points")
                .ok()
                .body();
        assertThat(site.points(device, "", exported).ok().json().get("points")).isEqualTo(points);
    }

    @Test
    void aCampusListCreatesItsDevices() throws IOException {
        byte[] file = Files.readAllBytes(Counterpart.file("point-lists/kepware-bacnet-source.csv"));

        JsonNode devices = site.admin()
                .send("POST", "/point-imports?createAs=bacnet-ip&enabled=false", "text/csv", file)
                .ok()
                .json()
                .get("devices");

        assertThat(devices).hasSize(320);
        assertThat(devices.valueStream()
                        .mapToInt(device -> device.get("points").size())
                        .sum())
                .isEqualTo(5481);
        assertThat(site.api()
                        .get("/devices/1210100")
                        .json()
                        .get("deviceInstance")
                        .asInt())
                .isEqualTo(1_210_100);
    }

    @Test
    void anEdeFileGivesNamesUnitsAndLimits() {
        String ede = """
                #Engineering-Data-Exchange
                PROJECT_NAME;Depot
                VERSION_OF_LAYOUT;2.3
                #mandatory;mandatory;mandatory;mandatory;mandatory;optional;optional;optional;optional;optional
                # keyname;device obj.-instance;object-name;object-type;object-instance;min-present-value;max-present-value;settable;supports COV;unit-code
                K1;12;Controller;8;12;;;;;
                K2;12;Flow setpoint;2;4;20,5;60;Y;Y;62
                """;

        JsonNode result = site.points("ahu", "", ede).ok().json();

        assertThat(result.get("points")).hasToString("""
                [{"name":"Flow setpoint","cov":false,"instance":4,"objectType":"analog-value","property":"present-value","unit":"°C","writable":true,"min":20.5,"max":60}]""");
        assertThat(result.get("warnings").toString()).contains("line 6: skipped");
    }
}
