package dev.sluice.system.devices;

import static dev.sluice.testing.ModbusPeer.HOLDING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.ModbusPeer;
import dev.sluice.testing.ModbusPeer.Conduct;
import dev.sluice.testing.ModbusPeer.Request;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class PointWritesIT {

    private final Site site = Site.shared();
    private final ModbusPeer peer = ModbusPeer.tcp().set(1, HOLDING, 0, 215, 0);

    @BeforeEach
    void register() {
        site.device("ahu", peer.device(1), "timeout", "20s");
        site.holding(
                "ahu",
                "name,address,scale,writable,min,max\nsetpoint,0,0.1,true,16,30\nstatus,1,,,,\nmissing,900,,true,,");
    }

    @AfterEach
    void close() throws IOException {
        site.close();
        peer.close();
    }

    @ParameterizedTest
    @CsvSource({"0=On|1=Off,Off,1", "0=On|1=Off,on,0", "0=Stopped|3=Running,Running,3", "0=On|1=Off,1,1"})
    void aStatesNameWritesItsOwnNumber(String states, String name, int number) {
        peer.set(1, HOLDING, 0, 9);
        site.holding("ahu", "name,address,writable,states\npump,0,true," + states);

        assertThat(Site.outcome(site.write("ahu", "pump", name))).isEqualTo("succeeded");
        assertThat(peer.get(1, HOLDING, 0)).isEqualTo(number);
        assertThat(Site.outcome(site.write("ahu", "pump", "Idle"))).isNotEqualTo("succeeded");
        assertThat(writes()).hasSize(1);
    }

    @Test
    void eachItemHasItsOwnResultAndItsLineInTheAuditLog() {
        List<JsonNode> results = site.results(site.submit(List.of(
                Map.of("device", "ahu", "point", "setpoint", "value", "18.5"),
                Map.of("device", "ahu", "point", "setpoint", "value", 30.1),
                Map.of("device", "ahu", "point", "setpoint", "value", "warm"),
                Map.of("device", "ahu", "point", "setpoint", "release", true),
                Map.of("device", "ahu", "point", "setpoint", "value", 17, "expiresAt", "2020-01-01T00:00:00Z"),
                Map.of("device", "ahu", "point", "status", "value", 1),
                Map.of("device", "ahu", "point", "missing", "value", 1),
                Map.of("device", "ahu", "point", "nothing", "value", 1),
                Map.of("device", "nothing", "point", "setpoint", "value", 20))));

        List<String> outcomes = List.of(
                "succeeded",
                "out-of-range",
                "invalid-value",
                "invalid-value",
                "expired",
                "not-writable",
                "refused",
                "unknown-point",
                "unknown-device");
        assertThat(results).map(Site::outcome).isEqualTo(outcomes);
        assertThat(results.get(0).get("response")).hasToString("{\"previous\":21.5,\"readBack\":18.5}");
        assertThat(writes()).containsExactly(new Request(1, 6, 0, 185), new Request(1, 6, 900, 1));
        assertThat(site.admin().all("/admin/audit?tenant=" + site.customer().name()))
                .filteredOn(entry -> entry.get("action").asString().equals("point-write"))
                .map(entry -> entry.at("/detail/outcome").asString())
                .containsExactlyInAnyOrderElementsOf(outcomes);
    }

    @Test
    void writingNeedsTheControlScopeAndAValue() {
        String path = "/task-groups?action=point-write";

        site.customer()
                .withScopes("read", "submit", "configure")
                .send("POST", path, "text/csv", "device,point,value\nahu,setpoint,20")
                .expect(403);

        assertThat(site.api()
                        .send("POST", path, "text/csv", "device,point,value\nahu,setpoint,20\nahu,setpoint,")
                        .expect(400)
                        .detail())
                .startsWith("line 3, value: is blank");
        assertThat(site.api()
                        .post(path, "[{\"device\":\"ahu\",\"point\":\"setpoint\",\"value\":null}]")
                        .expect(400)
                        .detail())
                .contains("is blank");
    }

    @Test
    void aRetriedLowerNeverLandsAfterRestore() {
        String lower = site.submit(List.of(Map.of("device", "ahu", "point", "setpoint", "value", 10)));
        assertThat(site.results(lower)).map(Site::outcome).containsExactly("out-of-range");
        site.api()
                .send("PATCH", "/devices/ahu/points?point=setpoint", "application/json", Map.of("min", 0))
                .ok();
        assertThat(Site.outcome(site.write("ahu", "setpoint", 22))).isEqualTo("succeeded");

        site.api().post("/task-groups/" + lower + "/retry-failed").ok();

        assertThat(site.results(lower)).map(Site::outcome).containsExactly("superseded");
        assertThat(writes()).containsExactly(new Request(1, 6, 0, 220));
    }

    @Test
    void aWriteWhoseReplyWasLostKeepsTheTruePreviousValue() {
        site.device("ahu", peer.device(1), "timeout", "500ms");
        var lost = new AtomicBoolean();
        peer.behave(request -> request.isWrite() && !lost.getAndSet(true) ? Conduct.SILENT : Conduct.PROPER);

        JsonNode result = site.write("ahu", "setpoint", 17);

        assertThat(result.get("attempts").asInt()).isGreaterThan(1);
        assertThat(result.at("/response/previous").asDouble()).isEqualTo(21.5);
        assertThat(Site.outcome(result)).isEqualTo("succeeded");
    }

    @Test
    void cancelWithdrawsEveryWriteThatIsNotOnItsWay() {
        Setpoints group = new Setpoints(site, peer);
        group.answer(30);

        group.control("cancel");
        group.answerAll();

        group.awaitResults(31, "cancelled");
        group.assertNoneLeftAfter(31);
    }

    @Test
    void pauseHoldsWritesAndResumeSendsEachOnce() {
        Setpoints group = new Setpoints(site, peer);
        group.answer(30);

        group.control("pause");
        group.answerAll();
        group.awaitResults(31, "pending");
        assertThat(Site.outcome(site.write("ahu", "setpoint", 20))).isEqualTo("succeeded");
        assertThat(group.sent()).isEqualTo(32);

        group.control("resume");
        group.awaitResults(Setpoints.COUNT, "none");
        assertThat(group.sent()).isEqualTo(Setpoints.COUNT + 1);
    }

    @Test
    void pausingTheResourceHoldsWritesToo() {
        Setpoints group = new Setpoints(site, peer);
        group.answer(30);

        site.admin().put("/admin/resources/point-write", Map.of("paused", true)).ok();
        try {
            group.answerAll();
            Site.patiently()
                    .until(() -> group.read().get("waitingReason").asString("").equals("resource-paused"));
            group.awaitResults(31, "pending");
        } finally {
            site.admin().delete("/admin/resources/point-write").ok();
        }

        group.awaitResults(Setpoints.COUNT, "none");
        assertThat(group.sent()).isEqualTo(Setpoints.COUNT);
    }

    private List<Request> writes() {
        return peer.requests().stream().filter(Request::isWrite).toList();
    }
}
