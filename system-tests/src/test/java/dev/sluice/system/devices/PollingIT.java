package dev.sluice.system.devices;

import static dev.sluice.testing.ModbusPeer.COIL;
import static dev.sluice.testing.ModbusPeer.HOLDING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.ModbusPeer;
import dev.sluice.testing.ModbusPeer.Conduct;
import java.io.IOException;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class PollingIT {

    private final Site site = Site.shared();
    private final ModbusPeer peer = ModbusPeer.tcp();

    @AfterEach
    void close() throws IOException {
        site.close();
        peer.close();
    }

    @Test
    void aMetersValuesReachLatestHistoryAndBothChannels() {
        peer.set(1, HOLDING, 0, 0x199A, 0x4366, 0x0020, 0, 0, 1, 0x7FC0, 0)
                .set(1, HOLDING, 12, 215)
                .set(1, COIL, 0, 1);
        site.device("meter", peer.device(1), "pollInterval", "200ms", "timeout", "20s");

        site.points("meter", "addressing=wire", """
                name,table,address,type,byteOrder,scale
                volts,holding,0,float32,CDAB,
                energy,holding,2,uint64,ABCD,
                unset,holding,6,float32,ABCD,
                온도,holding,12,int16,,0.1
                pump,coil,0,,,
                """).expect(200);

        site.awaitEverywhere(
                "meter",
                Map.of("volts", "230.1", "energy", "9007199254740993", "unset", "bad", "온도", "21.5", "pump", "true"));
    }

    @Test
    void anUnreachableDeviceTurnsBadAndRecoversByItself() throws IOException {
        site.device("meter", peer.set(1, HOLDING, 0, 5).device(1), "pollInterval", "100ms");
        site.holding("meter", "name,address,deadband\npower,0,100");
        site.awaitLatest("meter", Map.of("power", "5"));

        peer.stop();

        site.awaitLatest("meter", Map.of("power", "bad"));
        assertThat(site.api()
                        .get("/values/latest?device=meter")
                        .items()
                        .get(0)
                        .get("reason")
                        .asString())
                .isNotBlank();
        assertThat(site.awaitStatus("meter", "offline").get("lastError").asString())
                .isNotBlank();

        peer.start();

        site.awaitLatest("meter", Map.of("power", "5"));
        assertThat(site.awaitStatus("meter", "online").get("lastSeenAt").isString())
                .isTrue();
        site.device("meter", peer.device(1), "enabled", false);
        Site.patiently().until(() -> peer.openConnections() == 0);
    }

    @Test
    void unitsShareAConnectionAndASilentOneIsAskedRarely() {
        for (int unit = 1; unit <= 3; unit++) {
            site.device(
                    "unit-" + unit,
                    peer.set(unit, HOLDING, 0, unit).device(unit),
                    "pollInterval",
                    "50ms",
                    "timeout",
                    "500ms");
            site.holding("unit-" + unit, "name,address\nn,0");
        }
        IntStream.rangeClosed(1, 3).forEach(unit -> site.awaitLatest("unit-" + unit, Map.of("n", "" + unit)));
        Site.patiently().until(() -> peer.openConnections() == 1);

        peer.behave(request -> request.unit() == 2 ? Conduct.SILENT : Conduct.PROPER);
        site.awaitStatus("unit-2", "offline");
        long healthy = asked(1);
        long silent = asked(2);
        Site.patiently().until(() -> asked(1) >= healthy + 60);

        assertThat(asked(2) - silent).isLessThanOrEqualTo(6);
    }

    private long asked(int unit) {
        return peer.requests().stream()
                .filter(request -> request.unit() == unit)
                .count();
    }
}
