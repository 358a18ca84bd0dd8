package dev.sluice.system.devices;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Api;
import dev.sluice.testing.ModbusPeer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RenamedPointIT {
    private static final List<Map<String, String>> POINTS = List.of(Map.of("device", "boiler", "point", "heat"));

    @AutoClose
    private final ModbusPeer peer = ModbusPeer.tcp().set(1, ModbusPeer.HOLDING, 0, 95, 0);

    @AutoClose
    private final Site site = Site.shared();

    private final Api api = site.api();

    @BeforeEach
    void raiseAlarm() {
        site.device("boiler", peer.device(1), "pollInterval", "50ms", "timeout", "20s");
        site.holding("boiler", "name,address,writable\nheat,0,true\nother,1,");
        api.put("/alarm-rules/hot", Map.of("points", POINTS, "condition", "above", "threshold", 90))
                .ok();
        Site.patiently().until(() -> !api.get("/alarms?state=active").items().isEmpty());
    }

    @Test
    void itsAlarmStaysActiveAndWhatNamesItFollows() {
        api.put("/subscriptions/s", Map.of("points", POINTS, "deliveryReliability", "realtime"))
                .ok();
        api.put(
                        "/schedules/s",
                        Map.of(
                                "action",
                                "point-write",
                                "cron",
                                "0 0 29 2 *",
                                "timeZone",
                                "UTC",
                                "items",
                                List.of(Map.of("device", "boiler", "point", "heat", "value", 1))))
                .ok();
        String alarm = api.get("/alarms").items().get(0).get("id").asString();

        api.send("PATCH", "/devices/boiler/points?point=heat", "application/json", Map.of("name", "flow"))
                .ok();
        int seen = site.history("boiler", "flow").size();
        Site.patiently().until(() -> site.history("boiler", "flow").size() > seen + 40);

        assertThat(api.get("/alarms").items())
                .singleElement()
                .asString()
                .contains(alarm, "\"flow\"", "\"clearedAt\":null");
        assertThat(List.of("/alarm-rules/hot", "/subscriptions/s", "/schedules/s"))
                .allSatisfy(path ->
                        assertThat(api.get(path).body()).contains("\"flow\"").doesNotContain("\"heat\""));

        peer.set(1, ModbusPeer.HOLDING, 0, 20);
        Site.patiently().until(() -> api.get("/alarms?state=active").items().isEmpty());
    }

    @Test
    void aNameThatWouldTakeItOutOfATotalIsRefused() {
        api.put("/devices/plant", Map.of("protocol", "calculated")).ok();
        api.put("/devices/plant/points", List.of(Map.of("name", "total", "expression", "sum('boil*', 'heat*')")))
                .ok();
        String point = "/devices/boiler/points?point=heat";

        assertThat(api.send("PATCH", point, "application/json", Map.of("name", "flow"))
                        .expect(409)
                        .detail())
                .contains("would leave the point out");
        assertThat(api.get("/alarm-rules/hot").body()).contains("\"heat\"");
        api.send("PATCH", point, "application/json", Map.of("name", "heat-out")).ok();
    }

    @Test
    void aChangeThatLeavesARuleWatchingNothingAsksFirst() {
        Api asking = site.admin().withHeader("Sluice-Ask-First", "true");
        String list = "/devices/boiler/points?addressing=wire&table=holding&type=int16";

        assertThat(asking.send("PUT", list, "text/csv", "name,address\nother,1")
                        .expect(409)
                        .detail())
                .contains("alarm rule", "hot");
        asking.delete("/devices/boiler").expect(409);
        assertThat(api.get("/devices/boiler/points").items()).hasSize(2);
        asking.send("PUT", list, "text/csv", "name,address\nheat,0").ok();
    }
}
