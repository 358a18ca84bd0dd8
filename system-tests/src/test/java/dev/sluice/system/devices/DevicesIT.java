package dev.sluice.system.devices;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Api;
import dev.sluice.testing.Installation;
import dev.sluice.testing.Response;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.JsonNode;

class DevicesIT {

    private static final Map<String, Object> PUSH = Map.of("protocol", "push");
    private static final Map<String, Object> METER =
            Map.of("protocol", "modbus-tcp", "host", "127.0.0.1", "enabled", false);

    private final Site site = Site.shared();

    @AfterEach
    void close() {
        site.close();
    }

    @Test
    void onlyAnAdminChangesADeviceThatSluiceConnectsTo() {
        site.api().put("/devices/meter", METER).expect(403);
        site.device("meter", METER);

        site.api().put("/devices/meter", PUSH).expect(403);
        site.api().delete("/devices/meter").expect(403);
        site.api()
                .send("POST", "/point-imports?createAs=bacnet-ip&enabled=false", "text/csv", "device,name\n1,a")
                .expect(403);
        site.api().put("/devices/gateway", PUSH).expect(200);
        site.api().delete("/devices/gateway").expect(204);
    }

    @Test
    void aReplyCanBeSentBackAsItIs() {
        site.device("meter", METER, "pollInterval", "500ms");
        JsonNode shown = site.api().get("/devices/meter").ok().json();

        assertThat(shown.get("port").asInt()).isEqualTo(502);
        assertThat(shown.get("pollInterval").asString()).isEqualTo("500ms");
        assertThat(site.admin().put("/devices/meter", shown).ok().json()).isEqualTo(shown);
    }

    @Test
    void everyFaultOfABodyIsNamed() {
        Response reply = site.admin()
                .put(
                        "/devices/meter",
                        Map.of("protocol", "modbus-tcp", "port", 70_000, "unit", 1, "timeout", 5, "maxGap", List.of()));

        assertThat(reply.expect(400).json().get("errors").findValuesAsString("field"))
                .containsExactlyInAnyOrder("host", "port", "unit", "timeout", "maxGap");
    }

    @Test
    void aSharedDeviceIsReadButNeitherChangedNorLocated() {
        try (Site guest = Site.shared();
                Site stranger = Site.shared()) {
            site.device("meter", METER, "sharedWith", List.of(guest.customer().name()));
            site.holding("meter", "name,address,writable\nlimit,0,true");
            String shared = "/devices/" + site.customer().name() + ":meter";

            assertThat(guest.api().get(shared).ok().body()).doesNotContain("127.0.0.1", "sharedWith");
            assertThat(guest.api().get(shared + "/points").items())
                    .map(point -> point.get("writable").asBoolean())
                    .containsExactly(false);
            assertThat(guest.api().get("/devices").items()).hasSize(1);
            guest.api().post(shared + "/test-read").expect(404);
            guest.api().put(shared + "/points", List.of()).expect(404);
            assertThat(Site.outcome(guest.write(site.customer().name() + ":meter", "limit", 1)))
                    .isEqualTo("unknown-device");
            stranger.api().get(shared).expect(404);
            stranger.api()
                    .put(
                            "/devices/own",
                            Map.of(
                                    "protocol",
                                    "push",
                                    "sharedWith",
                                    List.of(guest.customer().name())))
                    .expect(403);
        }
    }

    @Test
    void aTenantsDevicesAreBounded() {
        JdbcClient jdbc = Installation.shared().servers().jdbc();
        jdbc.sql("""
                INSERT INTO devices (tenant_id, name, protocol)
                SELECT id, 'd' || n, 'push' FROM tenants, generate_series(1, 50000) n WHERE name = ?""").param(site.customer().name()).update();
        try {
            site.api().put("/devices/one-more", PUSH).expect(409);
            site.api()
                    .send("POST", "/point-imports?createAs=push", "text/csv", "device,name\none-more,a")
                    .expect(409);
        } finally {
            jdbc.sql("DELETE FROM devices WHERE tenant_id = (SELECT id FROM tenants WHERE name = ?)")
                    .param(site.customer().name())
                    .update();
        }
    }

    @Test
    void listsFilterAndPage() {
        List.of("b", "a b", "a").forEach(name -> site.device(Api.encode(name), PUSH));
        site.device("meter", METER);

        JsonNode first = site.api().get("/devices?limit=2").json();

        assertThat(first.findValuesAsString("name")).containsExactly("a", "a b");
        assertThat(site.api()
                        .get("/devices?cursor=" + first.get("next").asString())
                        .json()
                        .findValuesAsString("name"))
                .containsExactly("b", "meter");
        assertThat(site.api().get("/devices?status=disabled").json().findValuesAsString("name"))
                .containsExactly("meter");
        assertThat(site.api().get("/devices?q=B").json().findValuesAsString("name"))
                .containsExactly("a b", "b");
    }
}
