package dev.sluice.system.devices;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sluice.local.Ports;
import dev.sluice.system.Counterpart;
import dev.sluice.system.WrongClock;
import dev.sluice.testing.Api;
import dev.sluice.testing.Installation;
import dev.sluice.testing.SluiceNode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Against asyncua's server, through an edge whose clock is wrong. */
class OpcUaInterop {

    @Test
    void itBrowsesReadsAndWrites() throws IOException {
        Path script = Counterpart.file("counterparts/opcua-plc.py");
        String python = System.getenv("ASYNCUA_PYTHON");
        assumeTrue(python != null, "ASYNCUA_PYTHON names no Python that has asyncua");
        int port = Ports.free();
        Api admin = Installation.shared().admin();
        try (Counterpart plc = Counterpart.start(python, script, port);
                Site site = Site.shared();
                SluiceNode edge = SluiceNode.edge(admin, "plant", admin.address())
                        .environment(WrongClock.by("-400d"))
                        .launch()) {
            Map<String, Object> device =
                    Map.of("protocol", "opc-ua", "endpoint", "opc.tcp://127.0.0.1:" + port, "site", "plant");
            site.device("plc", device);
            Site.patiently().until(() -> site.api().get("/devices/plc").body().contains("it offers None"));
            site.device("plc", device, "securityPolicy", "None");
            site.awaitStatus("plc", "online");

            site.api().post("/devices/plc/points/discover").ok();
            site.api()
                    .send("PATCH", "/devices/plc/points?point=speed", "application/json", Map.of("writable", true))
                    .ok();
            site.awaitLatest("plc", Map.of("speed", "1450", "broken", "bad"));

            assertThat(site.api().get("/values/latest?device=plc&point=broken").body())
                    .contains("BadSensorFailure");
            assertThat(site.write("plc", "speed", 900).at("/response/readBack").asInt())
                    .isEqualTo(900);
            site.awaitLatest("plc", Map.of("speed", "900"));
            assertThat(Instant.parse(site.api()
                            .get("/values/latest?device=plc&point=speed")
                            .items()
                            .get(0)
                            .get("at")
                            .asString()))
                    .isCloseTo(Instant.now(), within(1, ChronoUnit.MINUTES));
            assertThat(plc.process().isAlive()).isTrue();
            edge.terminate();
        }
    }
}
