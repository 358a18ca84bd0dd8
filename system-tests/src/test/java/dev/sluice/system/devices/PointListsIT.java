package dev.sluice.system.devices;

import static dev.sluice.testing.ModbusPeer.HOLDING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Api;
import dev.sluice.testing.Installation;
import dev.sluice.testing.ModbusPeer;
import dev.sluice.testing.Response;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class PointListsIT {

    private static final String LIST = """
            name,address,type,byteOrder,scale,offset,unit,deadband,writable,min,max,length,scaleFactorAddress
            "=flow, ""net""\",40001,float32,CDAB,1.125,-40,m³/h,0.5,,,,,
            급기 온도,40101,int16,,0.0000001,,°C,,true,-16,3000,,40102
            serial,30001,string,,,,,,,,,5,
            """;

    private final Site site = Site.shared();
    private final ModbusPeer peer = ModbusPeer.tcp();

    @AfterEach
    void close() throws IOException {
        site.close();
        peer.close();
    }

    @Test
    void aListExportsAndImportsAgainUnchanged() {
        site.device("meter", peer.device(1), "enabled", false);
        JsonNode imported =
                site.points("meter", "addressing=modicon", LIST).ok().json().get("points");

        String csv = site.api()
                .withHeader("Accept", "text/csv")
                .get("/devices/meter/points")
                .ok()
                .body();

        assertThat(csv).contains("'=flow");
        assertThat(site.points("meter", "", csv).ok().json().get("points")).isEqualTo(imported);
        assertThat(site.api()
                        .put("/devices/meter/points", site.api().all("/devices/meter/points"))
                        .ok()
                        .json()
                        .get("points"))
                .isEqualTo(imported);
        String next = site.api()
                .get("/devices/meter/points?limit=2")
                .json()
                .get("next")
                .asString();
        assertThat(site.api().get("/devices/meter/points?cursor=" + next).items())
                .containsExactly(imported.get(2));
    }

    @Test
    void aDryRunAndARefusedListStoreNothing() {
        site.device("meter", peer.device(1), "enabled", false);
        site.holding("meter", "name,address\nold,0");

        JsonNode dry = site.points("meter", "addressing=modicon&dryRun=true", LIST)
                .ok()
                .json();
        Response refused = site.points("meter", "addressing=modicon", LIST + "broken,40000,int16\n");
        site.points("meter", "addressing=modicon&dryrun=true", LIST).expect(400);

        assertThat(dry.findValuesAsString("address")).containsExactly("0", "100", "0");
        assertThat(dry.get("removed").toString()).isEqualTo("[\"old\"]");
        assertThat(refused.expect(400).detail()).startsWith("line 5, address: 40000 is below 40001");
        assertThat(site.api().get("/devices/meter/points").json().findValuesAsString("name"))
                .containsExactly("old");
    }

    @Test
    void historySurvivesRemovalReimportAndRenaming() {
        site.device("meter", peer.set(1, HOLDING, 0, 7, 8).device(1), "pollInterval", "100ms");
        site.holding("meter", "name,address\npower,0");
        Site.patiently().until(() -> !site.history("meter", "power").isEmpty());

        site.holding("meter", "name,address\nother,0");
        site.holding("meter", "name,address\npower,1");
        site.api()
                .send(
                        "PATCH",
                        "/devices/meter/points?point=power",
                        "application/json",
                        Map.of("name", "load", "unit", "kW"))
                .ok();

        Site.patiently()
                .untilAsserted(() -> assertThat(site.history("meter", "load"))
                        .map(value -> value.get("value").asInt())
                        .startsWith(7)
                        .endsWith(8));
    }

    @Test
    void onlyAControlKeyMakesOrAltersAWritablePoint() {
        site.device("meter", peer.device(1), "enabled", false);
        Api configurer = site.customer().withScopes("read", "configure");
        String path = "/devices/meter/points?addressing=modicon";

        configurer.send("PUT", path, "text/csv", LIST).expect(403);
        configurer.send("PUT", path + "&readOnly=true", "text/csv", LIST).expect(200);
        configurer
                .send(
                        "PATCH",
                        "/devices/meter/points?point=" + Api.encode("급기 온도"),
                        "application/json",
                        Map.of("writable", true))
                .expect(403);
        site.points("meter", "addressing=modicon", LIST).expect(200);
        configurer
                .send("PUT", path, "text/csv", LIST.replace("serial", "model"))
                .expect(200);
        configurer.send("PUT", path, "text/csv", LIST.replace("3000,", "4000,")).expect(403);
    }

    @Test
    void oneFileCoversManyDevicesOrNone() {
        site.device("east", peer.device(1), "enabled", false);
        site.device("west", peer.device(2), "enabled", false);
        String file = "device,name,address,type\neast,power,40001,int16\n2,power,40002,int16\n";
        String path = "/point-imports?addressing=modicon";

        assertThat(site.api()
                        .send("POST", path, "text/csv", file + "north,power,40001,int16")
                        .expect(400)
                        .detail())
                .startsWith("line 4, device");
        assertThat(site.points("east", "addressing=modicon", file).expect(400).detail())
                .contains("/point-imports");
        assertThat(site.api().get("/devices/east/points").items()).isEmpty();

        site.api().send("POST", path, "text/csv", file).expect(200);

        assertThat(site.api().get("/devices/west/points").json().findValuesAsString("address"))
                .containsExactly("1");
    }

    @Test
    void whatChangesABacnetValueIsAppliedOrRefused() {
        site.device("ahu", Map.of("protocol", "bacnet-ip", "host", "127.0.0.1", "enabled", false));
        String registry = "Volttron Point Name,BACnet Object Type,Index,Transform\npower,analogInput,1,scale(0.001)";

        assertThat(site.points("ahu", "", registry)
                        .ok()
                        .json()
                        .at("/points/0/scale")
                        .asDouble())
                .isEqualTo(0.001);
        assertThat(site.points("ahu", "", "name,objectType,instance,scale,offset,bit\nfan,bi,1,-1,1,\nmode,msv,1,,,2")
                        .expect(400)
                        .json()
                        .get("errors")
                        .findValuesAsString("field"))
                .containsExactly("scale", "offset", "bit");
    }

    @Test
    void removedPointsCannotPileUpWithoutEnd() {
        site.device("meter", peer.device(1), "enabled", false);
        site.holding("meter", "name,address\npower,0");
        Installation.shared()
                .admin()
                .put("/admin/tenants/" + site.customer().name() + "/quotas", Map.of("points", 300_000))
                .ok();
        Installation.shared()
                .servers()
                .jdbc()
                .sql("""
                INSERT INTO points (device_id, name, removed)
                SELECT d.id, 'old ' || n, true FROM devices d JOIN tenants t ON t.id = d.tenant_id, generate_series(1, 199999) n
                WHERE t.name = ?""")
                .param(site.customer().name())
                .update();

        site.holding("meter", "name,address\nold 1,0");
        site.points("meter", "addressing=modicon", "name,address,type\nnew,40001,int16")
                .expect(409);
    }

    @Test
    void aTestReadShowsEveryByteOrder() {
        site.device("meter", peer.set(1, HOLDING, 10, 0x199A, 0x4366).device(1), "timeout", "20s");

        JsonNode read = site.api()
                .post("/devices/meter/test-read", Map.of("address", 40_011, "addressing", "modicon"))
                .ok()
                .json();

        assertThat(read.get("hex").asString()).isEqualTo("199A 4366");
        assertThat(read.at("/decodings/float32").propertyNames()).containsExactly("ABCD", "CDAB", "BADC", "DCBA");
        assertThat(read.at("/decodings/float32/CDAB").asDouble()).isEqualTo(230.1);
        assertThat(site.api()
                        .post("/devices/meter/test-read", Map.of("address", 10, "table", "holding"))
                        .expect(400)
                        .detail())
                .contains("addressing");
        assertThat(site.api()
                        .post("/devices/meter/test-read", Map.of("address", 40_001, "addressing", "modicon"))
                        .expect(502)
                        .detail())
                .contains("illegal data address");
    }
}
