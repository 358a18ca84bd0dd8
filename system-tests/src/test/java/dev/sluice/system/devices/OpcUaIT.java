package dev.sluice.system.devices;

import static org.assertj.core.api.Assertions.assertThat;
import static org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.Unsigned.uint;

import dev.sluice.local.Ports;
import dev.sluice.opcua.SimulatedPlc;
import dev.sluice.testing.Installation;
import dev.sluice.testing.Relay;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.eclipse.milo.opcua.sdk.server.OpcUaServerConfigLimits;
import org.eclipse.milo.opcua.sdk.server.nodes.UaVariableNode;
import org.eclipse.milo.opcua.stack.core.StatusCodes;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;
import org.eclipse.milo.opcua.stack.core.types.builtin.DateTime;
import org.eclipse.milo.opcua.stack.core.types.builtin.StatusCode;
import org.eclipse.milo.opcua.stack.core.types.builtin.Variant;
import org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.UInteger;
import org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.ULong;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class OpcUaIT {

    private static final String NODE = "nsu=urn:plant;s=";

    private final int port = Ports.free();

    @AutoClose
    private final Site site = Site.shared();

    @AutoClose
    private SimulatedPlc plc;

    private SimulatedPlc plc(int namespacesBefore, String password) {
        plc = new SimulatedPlc(port, new OpcUaServerConfigLimits() {}, namespacesBefore, password);
        return plc;
    }

    private void list(String... names) {
        site.api()
                .put(
                        "/devices/plc/points",
                        Stream.of(names)
                                .map(name -> Map.of("name", name, "nodeId", NODE + name, "writable", true))
                                .toList())
                .ok();
    }

    private String lastError() {
        return site.api().get("/devices/plc").json().path("lastError").asString("");
    }

    @Test
    void aServerIsTrustedOnlyOnceItsFingerprintIsAcceptedAndSluicesOwnCertificateStays() {
        plc(0, "hush-hush").add("speed", 21.5f, "rpm");
        plc.start();
        Map<String, Object> device = Map.of(
                "protocol",
                "opc-ua",
                "endpoint",
                plc.device().get("endpoint"),
                "username",
                "operator",
                "password",
                "wrong");
        site.device("plc", device);
        String fingerprint = plc.device().get("serverCertificate").toString();
        Site.patiently().untilAsserted(() -> assertThat(lastError()).contains("not trusted yet", fingerprint));
        String own =
                site.api().get("/devices/plc").json().get("clientCertificate").asString();

        site.device("plc", device, "serverCertificate", fingerprint);
        Site.patiently().untilAsserted(() -> assertThat(lastError()).contains("refused the username"));
        site.device("plc", device, "serverCertificate", fingerprint, "password", "hush-hush");
        site.awaitStatus("plc", "online");

        assertThat(site.api()
                        .post("/devices/plc/test-read", Map.of("browse", "i=85"))
                        .ok()
                        .body())
                .contains(
                        "{\"name\":\"speed\",\"nodeId\":\"" + NODE + "speed\",\"type\":\"float32\",\"unit\":\"rpm\"}");
        site.api().post("/devices/plc/points/discover").ok();
        site.awaitLatest("plc", Map.of("speed", "21.5"));
        assertThat(site.api()
                        .get("/devices/plc")
                        .json()
                        .get("clientCertificate")
                        .asString())
                .isEqualTo(own);
        site.api().get("/devices/plc/certificate").ok();
        assertThat(Installation.shared()
                        .servers()
                        .jdbc()
                        .sql("SELECT settings::text FROM devices WHERE protocol = 'opc-ua'")
                        .query(String.class)
                        .list())
                .noneMatch(stored -> stored.contains("hush-hush") || stored.contains("PRIVATE KEY"));
        assertThat(site.points("plc", "", "name,nodeId\na,ns=2;s=speed")
                        .expect(400)
                        .detail())
                .contains("nsu=");
    }

    @Test
    void valuesKeepTheirTimesStatusesAndDigitsAndWritesTakeTheNodesType() {
        UaVariableNode level = plc(0, null).add("level", (short) 1, null);
        plc.add("count", ULong.MAX, null);
        plc.add("valve", false, null);
        plc.start();
        site.device("plc", plc.device(), "pollInterval", "100ms");
        list("level", "count", "valve", "absent");
        site.awaitLatest(
                "plc", Map.of("level", "1", "count", "18446744073709551615", "valve", "false", "absent", "bad"));

        Instant measured = Instant.now().truncatedTo(ChronoUnit.MILLIS);
        level.setValue(new DataValue(
                new Variant((short) 2),
                new StatusCode(StatusCodes.Uncertain_SensorNotAccurate),
                new DateTime(measured)));
        site.awaitLatest("plc", Map.of("level", "uncertain"));
        JsonNode value =
                site.api().get("/values/latest?device=plc&point=level").items().get(0);
        assertThat(Instant.parse(value.get("at").asString())).isEqualTo(measured);
        assertThat(value.get("reason").asString()).isEqualTo("UncertainSensorNotAccurate");
        level.setValue(
                new DataValue(new Variant((short) 3), StatusCode.GOOD, new DateTime(Instant.EPOCH.plusSeconds(60))));
        site.awaitLatest("plc", Map.of("level", "3"));

        assertThat(site.write("plc", "level", 300).get("response").toString())
                .isEqualTo("{\"previous\":3,\"readBack\":300}");
        assertThat(level.getValue().value().value()).isEqualTo((short) 300);
        assertThat(Stream.of(
                                site.write("plc", "level", 40_000),
                                site.write("plc", "valve", true),
                                site.write("plc", "absent", 1))
                        .map(Site::outcome))
                .containsExactly("invalid-value", "succeeded", "refused");
    }

    @Test
    void itComesBackAfterASilentLineAndARestartThatRenumbersTheNamespaces() throws IOException {
        plc(0, null).add("speed", 1, null);
        plc.start();
        try (var line = new Relay(port)) {
            site.device("plc", plc.device(), "endpoint", "opc.tcp://127.0.0.1:" + line.port(), "timeout", "2s");
            list("speed");
            site.awaitLatest("plc", Map.of("speed", "1"));

            line.loseReplies(true);
            site.awaitStatus("plc", "offline");
            site.awaitLatest("plc", Map.of("speed", "bad"));
            plc.close();
            UaVariableNode speed = plc(2, null).add("speed", 2, null);
            plc.start();
            line.loseReplies(false);

            site.awaitLatest("plc", Map.of("speed", "2"));
            speed.setValue(new DataValue(new Variant(3)));
            site.awaitLatest("plc", Map.of("speed", "3"));
        }
    }

    @Test
    void aPrivateKeyIsRefusedInTheCertificatesField() {
        var device = new HashMap<>(plc(0, null).start().device());
        device.put("clientCertificate", "-----BEGIN CERTIFICATE-----\nAA==\n-----BEGIN PRIVATE KEY-----\nc2VjcmV0");

        assertThat(site.admin().put("/devices/plc", device).expect(400).body())
                .contains("must hold no private key")
                .doesNotContain("c2VjcmV0");
    }

    @Test
    void aNodeThatIsDeletedGoesBadAndIsReadAgainOnceItIsMadeAnew() {
        UaVariableNode speed = plc(0, null).add("speed", 1, null);
        site.device("plc", plc.start().device(), "pollInterval", "100ms");
        list("speed");
        site.awaitLatest("plc", Map.of("speed", "1"));

        speed.delete();
        site.awaitLatest("plc", Map.of("speed", "bad"));
        plc.add("speed", 2, null);

        site.awaitLatest("plc", Map.of("speed", "2"));
    }

    @Test
    void itKeepsWithinTheServersLimitsAndPollsWhatItMayNotSubscribeTo() {
        plc = new SimulatedPlc(
                port,
                new OpcUaServerConfigLimits() {
                    @Override
                    public UInteger getMaxNodesPerRead() {
                        return uint(4);
                    }

                    @Override
                    public UInteger getMaxMonitoredItemsPerCall() {
                        return uint(3);
                    }

                    @Override
                    public UInteger getMaxMonitoredItems() {
                        return uint(5);
                    }
                },
                0,
                null);
        List<String> names = IntStream.range(0, 20).mapToObj(n -> "v" + n).toList();
        List<UaVariableNode> nodes =
                names.stream().map(name -> plc.add(name, 0, null)).toList();
        site.device("plc", plc.start().device());
        list(names.toArray(String[]::new));
        site.awaitLatest("plc", names.stream().collect(Collectors.toMap(name -> name, name -> "0")));

        nodes.forEach(node -> node.setValue(new DataValue(new Variant(7))));

        site.awaitLatest("plc", names.stream().collect(Collectors.toMap(name -> name, name -> "7")));
    }
}
