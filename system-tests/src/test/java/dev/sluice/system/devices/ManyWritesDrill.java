package dev.sluice.system.devices;

import static dev.sluice.testing.ModbusPeer.HOLDING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.ModbusPeer;
import dev.sluice.testing.ModbusPeer.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class ManyWritesDrill {
    @AutoClose
    private final Site site = Site.shared();

    @AutoClose
    private final ModbusPeer peer = ModbusPeer.tcp();

    @Test
    void twoThousandSetpointsAreLoweredAndRestored() {
        var lower = new ArrayList<Map<String, Object>>();
        for (int unit = 2; unit < 6; unit++) {
            String device = "floor-" + unit;
            site.device(
                    device,
                    peer.set(unit, HOLDING, 0, IntStream.range(200, 700).toArray())
                            .device(unit),
                    "pollInterval",
                    "1h",
                    "timeout",
                    "20s");
            site.holding(
                    device,
                    "name,address,scale,writable\n"
                            + IntStream.range(0, 500)
                                    .mapToObj(n -> "room %d,%1$d,0.1,true\n".formatted(n))
                                    .collect(Collectors.joining()));
            IntStream.range(0, 500)
                    .forEach(n -> lower.add(Map.of("device", device, "point", "room " + n, "value", 16.5)));
        }

        List<JsonNode> lowered = site.results(site.submit(lower));

        assertThat(lowered)
                .hasSize(2000)
                .map(result -> result.at("/response/readBack").asDouble())
                .containsOnly(16.5);
        assertThat(peer.get(5, HOLDING, 499)).isEqualTo(165);

        List<JsonNode> restored = site.results(site.submit(lowered.stream()
                .map(result -> Map.of(
                        "device",
                        result.at("/item/device"),
                        "point",
                        result.at("/item/point"),
                        "value",
                        result.at("/response/previous")))
                .toList()));

        assertThat(restored).map(Site::outcome).containsOnly("succeeded");
        assertThat(IntStream.range(0, 2000)).allMatch(n -> peer.get(2 + n / 500, HOLDING, n % 500) == 200 + n % 500);
        assertThat(peer.requests().stream().filter(Request::isWrite).toList()).hasSize(4000);
    }
}
