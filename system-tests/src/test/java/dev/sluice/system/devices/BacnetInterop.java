package dev.sluice.system.devices;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sluice.local.Ports;
import dev.sluice.system.Counterpart;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** An air handler served by the npm package {@code @bacnet-js/client}. */
class BacnetInterop {

    @ParameterizedTest
    @ValueSource(strings = {"", "--no-rpm"})
    void isDiscoveredImportedPolledAndWritten(String option) throws IOException {
        String folder = System.getenv("BACNET_COUNTERPART_DIR");
        assumeTrue(folder != null, "BACNET_COUNTERPART_DIR is not set");
        int port = Ports.free();
        try (Site site = Site.shared();
                Counterpart handler = Counterpart.start("node", Path.of(folder, "bacnet-device.mjs"), port, option)) {
            List<JsonNode> found = Site.patiently()
                    .until(
                            () -> site.admin()
                                    .post(
                                            "/admin/discoveries",
                                            Map.of("address", "127.0.0.1", "port", port, "wait", "500ms"))
                                    .items(),
                            items -> !items.isEmpty());
            assertThat(found)
                    .map(device -> device.get("deviceInstance") + " "
                            + device.get("name").asString())
                    .containsExactly("1001 AHU-1");
            site.device(
                    "ahu", Map.of("protocol", "bacnet-ip", "host", "127.0.0.1", "port", port, "deviceInstance", 1001));

            JsonNode points =
                    site.api().post("/devices/ahu/points/discover").ok().json().get("points");

            assertThat(points).hasSize(303);
            assertThat(points.get(7).get("unit").asString()).isEqualTo("°C");
            site.api()
                    .send(
                            "PATCH",
                            "/devices/ahu/points?point=Supply%20setpoint",
                            "application/json",
                            Map.of("writable", true, "cov", true))
                    .ok();
            site.api()
                    .send(
                            "PATCH",
                            "/devices/ahu/points?point=Zone%2020%20temperature",
                            "application/json",
                            Map.of("instance", 999))
                    .ok();
            var expected = new HashMap<>(Map.of("Supply setpoint", "21.5", "Fan status", "true", "Mode", "3"));
            IntStream.range(0, 300)
                    .forEach(n -> expected.put("Zone " + n + " temperature", n == 13 || n == 20 ? "bad" : n + ".5"));
            site.awaitLatest("ahu", expected);

            List<JsonNode> results = site.results(site.submit(List.of(
                    Map.of("device", "ahu", "point", "Supply setpoint", "value", 18.5, "priority", 8),
                    Map.of("device", "ahu", "point", "Supply setpoint", "value", 25),
                    Map.of("device", "ahu", "point", "Supply setpoint", "release", true, "priority", 8))));
            assertThat(results)
                    .map(result -> result.at("/response/readBack").asDouble())
                    .containsExactly(18.5, 18.5, 25.0);

            handler.process().destroy();
            assertThat(site.awaitStatus("ahu", "offline").get("lastError").asString())
                    .contains("no reply");
        }
    }
}
