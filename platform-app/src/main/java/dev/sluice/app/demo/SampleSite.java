package dev.sluice.app.demo;

import dev.sluice.core.clock.InstallationTime;
import dev.sluice.iot.driver.Simulator;
import dev.sluice.local.Ports;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.springframework.http.HttpMethod;

/** A building with simulated devices, one that is offline, an alarm that comes and goes, and three kinds of consumer. */
final class SampleSite implements AutoCloseable {
    private static final String GROUPS = "/subscriptions/building/groups/";

    private final DemoClient owner;
    private final SampleBuildings buildings;
    private final List<Simulator.Running> simulated;
    private final Map<String, Map<String, Object>> devices = new LinkedHashMap<>();

    SampleSite(DemoClient owner, List<Simulator> simulators) {
        this.owner = owner;
        buildings = new SampleBuildings(owner);
        simulated = simulators.stream().map(Simulator::start).toList();
        owner.put(
                "/subscriptions/building",
                Map.of("points", List.of(Map.of("device", "*", "point", "*")), "deliveryReliability", "both"));
        owner.put(GROUPS + "billing", Map.of("startFrom", "latest"));
        owner.put(GROUPS + "archive", Map.of("startFrom", "earliest"));
        owner.put(GROUPS + "reports", Map.of("startFrom", "latest", "ackTimeout", "1s", "maxDeliveries", 1));
        owner.put(
                "/alarm-rules/peak-demand",
                Map.of(
                        "points",
                        List.of(Map.of("device", "main-meter", "point", "power")),
                        "condition",
                        "above",
                        "threshold",
                        65,
                        "clearAt",
                        60,
                        "severity",
                        "critical",
                        "notify",
                        List.of(Map.of("action", "send-message"), Map.of("action", "send-message", "after", "15m"))));
        owner.put(
                "/alarm-rules/device-offline",
                Map.of("points", List.of(Map.of("device", "*", "point", "*")), "condition", "offline"));
        owner.put("/devices/weather", Map.of("protocol", "push"));
        addGasMeter();
        simulated.forEach(
                device -> install(device.name(), device.device(), device.pointListQuery(), device.pointList()));
        install(
                "roof-inverter",
                Map.of("protocol", "modbus-tcp", "host", "127.0.0.1", "port", Ports.free()),
                "addressing=wire",
                "name,table,address,type,unit\nyield,input,0,uint16,kWh\n");
    }

    /** Billing keeps up, reports drops a delivery now and then, and the archive is never read. */
    void step(int second) {
        owner.post(
                "/values",
                List.of(Map.of(
                        "device",
                        "weather",
                        "point",
                        "outdoor temperature",
                        "value",
                        Math.round(120 + 30 * Math.sin(second / 100.0)) / 10.0)));
        buildings.step();
        consume("billing", 0);
        consume("reports", second % 120 == 2 ? 1 : 0);
    }

    /** Puts a second meter in another building, and returns a key for that site. */
    String addRemoteSite() {
        simulated.stream().filter(device -> device.name().equals("main-meter")).forEach(meter -> {
            var device = new HashMap<>(meter.device());
            device.put("site", SampleEdge.SITE);
            install("annex-meter", device, meter.pointListQuery(), meter.pointList());
        });
        return owner.post("/admin/sites/" + SampleEdge.SITE + "/keys", Map.of("name", "demo"))
                .path("key")
                .asString();
    }

    void stopPolling() {
        devices.forEach((name, device) -> {
            device.put("enabled", false);
            owner.put("/devices/" + name, device);
        });
    }

    /** Two months of hourly readings, with a day missing, so that Trends has something to show at once. */
    private void addGasMeter() {
        install("gas-meter", Map.of("protocol", "push"), "", "name,unit\nvolume,m³\n");
        devices.remove("gas-meter");
        Instant now = InstallationTime.now().truncatedTo(ChronoUnit.HOURS);
        owner.post(
                "/values",
                IntStream.range(0, 60 * 24)
                        .filter(hoursAgo -> hoursAgo / 24 != 9)
                        .mapToObj(hoursAgo -> Map.of(
                                "device",
                                "gas-meter",
                                "point",
                                "volume",
                                "at",
                                now.minus(Duration.ofHours(hoursAgo)).toString(),
                                "value",
                                Math.round(500_000 - 20 * hoursAgo + 300 * Math.sin(hoursAgo / 27.0)) / 10.0))
                        .toList());
    }

    private void install(String name, Map<String, Object> device, String pointListQuery, String pointList) {
        devices.put(name, new HashMap<>(device));
        owner.put("/devices/" + name, device);
        owner.csv(HttpMethod.PUT, "/devices/" + name + "/points?" + pointListQuery, pointList);
    }

    private void consume(String group, int dropped) {
        List<String> ids = owner.post(GROUPS + group + "/pull", Map.of("consumer", group + "-1"))
                .path("deliveries")
                .valueStream()
                .skip(dropped)
                .map(delivery -> delivery.path("id").asString())
                .toList();
        if (!ids.isEmpty()) {
            owner.post(GROUPS + group + "/ack", Map.of("ids", ids));
        }
    }

    @Override
    public void close() {
        simulated.forEach(Simulator.Running::close);
    }
}
