package dev.sluice.system.devices;

import static dev.sluice.system.devices.Site.patiently;
import static dev.sluice.testing.ModbusPeer.HOLDING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Api;
import dev.sluice.testing.Installation;
import dev.sluice.testing.ModbusPeer;
import dev.sluice.testing.Response;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Many devices at once, and what their values mean. */
class PortfolioIT {

    private static final String METER = "/device-templates/meter";
    private static final String LIST = METER + "/points?addressing=wire&table=holding&type=uint16";
    private static final String EDE = """
            # keyname;device obj.-instance;object-name;object-type;object-instance;state-text-reference
            K1;12;%s mode;19;1;7
            K2;12;%1$s pump;3;1;8
            """;

    @AutoClose
    private final ModbusPeer peer = ModbusPeer.tcp();

    @AutoClose
    private final Site site = Site.shared();

    @Test
    void markersAreBadAndStatesAreNamedInAlarms() {
        peer.set(1, HOLDING, 0, 0xFFFF, 0xFFFF, 0x8000, 900, 3);
        site.device("inverter", peer.device(1), "pollInterval", "100ms");
        site.api()
                .put(
                        "/alarm-rules/fault",
                        Map.of(
                                "points",
                                List.of(Map.of("device", "*", "point", "state")),
                                "condition",
                                "equals",
                                "threshold",
                                3))
                .ok();
        JsonNode points = site.points("inverter", "addressing=wire&table=holding&byteOrder=ABCD", """
                name,address,type,scale,nan_value,validMax,states,description,pollInterval
                energy,0,uint32,0.1,0xFFFFFFFF,,,,
                heat,2,int16,0.1,0x8000 -1,,,,2s
                hertz,3,uint16,0.1,,70.5,,,
                state,4,uint16,,,,0=Off | 3=Fault,=What it does,
                """)
                .ok()
                .json()
                .get("points");

        site.awaitLatest("inverter", Map.of("energy", "bad", "heat", "bad", "hertz", "bad", "state", "3"));
        patiently()
                .untilAsserted(() -> assertThat(site.api().get("/alarms").items())
                        .singleElement()
                        .satisfies(alarm ->
                                assertThat(alarm.get("valueText").asString()).isEqualTo("Fault")));
        String exported = site.api()
                .withHeader("Accept", "text/csv")
                .get("/devices/inverter/points")
                .ok()
                .body();
        assertThat(site.points("inverter", "", exported).ok().json().get("points"))
                .isEqualTo(points);
        site.api()
                .send("PATCH", "/devices/inverter/points?point=state", "application/json", Map.of("states", "off, on"))
                .expect(400);
    }

    @Test
    void aTableLeavesTheSettingsThatItHasNoColumnFor() {
        site.api().put(METER, Map.of("protocol", "modbus-tcp")).ok();
        site.device("flat", peer.device(1), "enabled", false, "pollInterval", "15m", "template", "meter");
        ObjectNode before = (ObjectNode) site.admin().get("/devices/flat").json();

        assertThat(site.admin()
                        .send("POST", "/device-imports?dryRun=true", "text/csv", "name,unitId\nflat,2")
                        .ok()
                        .json()
                        .at("/devices/0/changes"))
                .hasToString("[{\"setting\":\"unitId\",\"from\":1,\"to\":2}]");
        site.admin()
                .send("POST", "/device-imports", "text/csv", "name,unitId\nflat,2")
                .ok();

        assertThat(site.admin().get("/devices/flat").json()).isEqualTo(before.put("unitId", 2));
    }

    @Test
    void aPointHasItsOwnPollInterval() {
        peer.set(1, HOLDING, 0, 1, 2);
        site.device("meter", peer.device(1), "pollInterval", "1d");
        site.holding("meter", "name,address,pollInterval\nfast,0,50ms\nslow,1,");

        patiently().until(() -> site.history("meter", "fast").size() >= 20);

        assertThat(site.history("meter", "slow")).hasSize(1);
    }

    @Test
    void manyMetersFollowATemplateAndKeepTheirHistory() {
        IntStream.rangeClosed(1, 200).forEach(unit -> peer.set(unit, HOLDING, 0, unit, 7));
        site.api().put(METER, Map.of("protocol", "modbus-tcp")).ok();
        site.api().send("PUT", LIST, "text/csv", "name,address\nenergy,0").ok();
        String table = IntStream.rangeClosed(1, 200)
                .mapToObj(unit -> "flat %d;127.0.0.1;%s;%1$d;1h"
                        .formatted(unit, peer.device(1).get("port")))
                .collect(Collectors.joining("\r\n", "\ufeffName;Host;Port;Unit ID;poll_interval\r\n", ""));

        importDevices(site.api(), "", table).expect(403);
        assertThat(importDevices(site.admin(), "&dryRun=true", table)
                        .ok()
                        .json()
                        .get("devices"))
                .hasSize(200);
        assertThat(importDevices(site.admin(), "", table + "\r\nflat 1;127.0.0.1;1;1;\r\nlast;127.0.0.1;1;256;")
                        .expect(400)
                        .body())
                .contains("also the name on line 2", "unitId");
        assertThat(site.api().all("/devices")).isEmpty();
        importDevices(site.admin(), "", table).ok();
        assertThat(importDevices(site.admin(), "", table).ok().body()).doesNotContain("true");
        assertThat(importDevices(site.admin(), "&site=south", table).expect(400).detail())
                .contains("a device of the site");
        patiently().until(() -> !site.history("flat%20200", "energy").isEmpty());

        site.api()
                .send("PUT", LIST, "text/csv", "name,address,scale\nenergy,0,10\npower,1,")
                .ok();
        site.awaitLatest("flat%20200", Map.of("energy", "2000", "power", "7"));
        site.api()
                .send("PATCH", METER + "/points?point=energy", "application/json", Map.of("name", "import"))
                .ok();

        patiently()
                .untilAsserted(() -> assertThat(site.history("flat%20200", "import"))
                        .map(value -> value.get("value").asInt())
                        .startsWith(200, 2000));
        assertThat(site.points("flat%201", "addressing=modicon", "name,address,type\nx,40001,int16")
                        .expect(409)
                        .detail())
                .contains("template");
        site.api().delete(METER).expect(409);
    }

    @Test
    void aTemplateIsNoWayAroundTheControlScopeAndTwinRowsGetAWarning() {
        Api configurer = site.customer().withScopes("read", "configure");
        configurer.put(METER, Map.of("protocol", "modbus-tcp")).ok();

        configurer
                .send("PUT", LIST, "text/csv", "name,address,writable\nlimit,0,true")
                .expect(403);
        assertThat(importDevices(
                                site.admin(),
                                "&dryRun=true&ignore=Remarks",
                                "name,host,slave,Remarks\na,127.0.0.1,1,new\nb,127.0.0.1,1,")
                        .ok()
                        .body())
                .contains("both read one device");
        site.admin()
                .put("/devices/ahu", Map.of("protocol", "bacnet-ip", "deviceInstance", 1, "template", "meter"))
                .expect(400);
    }

    @Test
    void twoBuildingsMayUseOneInstanceAndEachNamesItsOwnStates() {
        importEde("&site=north", "north").ok();
        assertThat(importEde("", "south").expect(400).detail()).contains("site \"north\"");
        assertThat(importEde("&site=south", "south")
                        .ok()
                        .json()
                        .at("/devices/0/device")
                        .asString())
                .isEqualTo("south-12");
        assertThat(importEde("&site=south", "south")
                        .ok()
                        .json()
                        .at("/devices/0/created")
                        .asBoolean())
                .isFalse();

        site.api()
                .send(
                        "POST",
                        "/state-texts?site=south",
                        "text/csv",
                        "#State Text Reference\n#Reference Number;Text 1 or Inactive-Text;Text 2 or Active-Text\n7;Off;On;Fault\n8;Stopped;Running\n")
                .ok();

        assertThat(site.api().all("/devices/12/points"))
                .map(point ->
                        point.get("name").asString() + point.path("states").asString(""))
                .containsExactly("north mode", "north pump");
        assertThat(site.api().all("/devices/south-12/points"))
                .map(point -> point.get("states").asString())
                .containsExactly("1=Off|2=On|3=Fault", "0=Stopped|1=Running");
    }

    @Test
    void aWriteTakesItsPointsPriorityUnlessItNamesOne() {
        // No poller serves the site, so the writes stay stored until they expire.
        site.device("ahu", Map.of("protocol", "bacnet-ip", "host", "127.0.0.1", "site", "nowhere"));
        site.points(
                        "ahu",
                        "",
                        "Volttron Point Name,BACnet Object Type,Property,Writable,Index,Write Priority,Array Index\nsp,analogValue,presentValue,TRUE,1,8,")
                .ok();
        String soon = Instant.now().plusSeconds(4).toString();
        String group = site.submit(List.of(
                Map.of("device", "ahu", "point", "sp", "value", 1, "expiresAt", soon),
                Map.of("device", "ahu", "point", "sp", "value", 1, "expiresAt", soon, "priority", 16)));
        site.results(group);

        assertThat(Installation.shared()
                        .servers()
                        .jdbc()
                        .sql("SELECT priority FROM point_writes WHERE group_id = ?::uuid ORDER BY item_index")
                        .param(group)
                        .query(Integer.class)
                        .list())
                .containsExactly(8, 16);
    }

    @Test
    void aPushTakesTimesAsGatewaysWriteThem() {
        site.device("gateway", Map.of("protocol", "push"));
        Instant at = Instant.now().truncatedTo(ChronoUnit.SECONDS);
        Map<String, Object> forms = Map.of(
                "millis",
                at.toEpochMilli(),
                "space",
                at.toString().replace('T', ' '),
                "offset",
                at.toString().replace("Z", "+0000"),
                "both",
                at.toString().replace('T', ' ').replace("Z", " +0000"));

        forms.forEach((point, time) -> site.api()
                .post("/values", List.of(Map.of("device", "gateway", "point", point, "value", 1, "at", time)))
                .ok());

        patiently()
                .untilAsserted(() -> assertThat(site.api().all("/values/latest?device=gateway"))
                        .map(value -> Instant.parse(value.get("at").asString()))
                        .containsExactly(at, at, at, at));
        assertThat(site.api()
                        .post(
                                "/values",
                                List.of(Map.of(
                                        "device", "gateway", "point", "p", "value", 1, "at", at.getEpochSecond())))
                        .expect(400)
                        .detail())
                .contains("seconds");
    }

    private static Response importDevices(Api api, String query, String table) {
        return api.send("POST", "/device-imports?template=meter" + query, "text/csv", table);
    }

    private Response importEde(String query, String building) {
        return site.admin()
                .send(
                        "POST",
                        "/point-imports?createAs=bacnet-ip&enabled=false" + query,
                        "text/csv",
                        EDE.formatted(building));
    }
}
