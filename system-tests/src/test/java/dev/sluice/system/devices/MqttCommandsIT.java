package dev.sluice.system.devices;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class MqttCommandsIT {

    @AutoClose
    private final Site site = Site.shared();

    @AutoClose
    private Mosquitto broker;

    @BeforeEach
    void start() throws IOException {
        broker = new Mosquitto();
    }

    @Test
    void aClientCertificateOpensAHardenedBrokerAndManyPointsNeedOneSubscription() throws IOException {
        String certificate = Files.readString(broker.certificate);
        var device = new HashMap<>(broker.device());
        device.putAll(Map.of(
                "port", broker.mutualPort, "tls", true, "trustedCertificates", certificate, "topicPrefix", "hall/"));
        site.device("hall", device);
        site.points(
                        "hall",
                        "",
                        IntStream.range(0, 200)
                                .mapToObj(n -> "p" + n + ",room/" + n + "\n")
                                .collect(Collectors.joining("", "name,topic\n", "")))
                .ok();
        site.awaitStatus("hall", "offline");
        device.putAll(Map.of("clientCertificate", certificate, "clientKey", "not a key"));
        assertThat(site.admin().put("/devices/hall", device).expect(400).detail())
                .contains("clientKey");

        assertThat(site.admin()
                        .put(
                                "/devices/hall",
                                Map.of(
                                        "protocol",
                                        "mqtt",
                                        "host",
                                        "127.0.0.1",
                                        "tls",
                                        true,
                                        "clientCertificate",
                                        certificate + broker.key(),
                                        "clientKey",
                                        broker.key()))
                        .expect(400)
                        .detail())
                .contains("no private key");

        site.device("hall", device, "clientKey", broker.key());
        broker.awaitSubscription("hall/room/#");
        broker.publish("hall/room/other", "1");
        broker.publish("hall/room/7", "21");

        site.awaitLatest("hall", Map.of("p7", "21"));
        assertThat(broker.subscriptions()).hasSize(1);
        JsonNode shown = site.admin().get("/devices/hall").json();
        assertThat(shown.toString()).doesNotContain("PRIVATE KEY");
        site.admin().put("/devices/hall", shown).ok();
        site.points("hall", "", "name,topic\np7,room/7").ok();
        broker.awaitSubscription("hall/room/7");
        broker.publish("hall/room/7", "22");
        Site.patiently()
                .untilAsserted(() -> assertThat(site.history("hall", "p7"))
                        .filteredOn(value -> value.get("value").asInt(0) == 22)
                        .hasSize(1));
    }

    @Test
    void aBufferedMessageConfirmsNoCommand() {
        Mqtt5AsyncClient valve = broker.client();
        byte[] buffered = "{\"open\": 21, \"at\": \"%s\"}"
                .formatted(Instant.now().minusSeconds(3600))
                .getBytes(UTF_8);
        valve.subscribeWith()
                .topicFilter("set")
                .callback(command -> {
                    var unused =
                            valve.publishWith().topic("state").payload(buffered).send();
                })
                .send()
                .join();
        site.device("valve", broker.device(), "timeout", "2s");
        site.points("valve", "", "name,topic,pointer,timePointer,commandTopic\nopen,state,/open,/at,set")
                .ok();
        site.awaitStatus("valve", "online");

        assertThat(Site.outcome(site.write("valve", "open", 21))).isEqualTo("unconfirmed");
        valve.disconnect().join();
    }

    @ParameterizedTest
    @ValueSource(strings = {"5", "3.1.1"})
    void aCommandSucceedsOnlyOnceTheDeviceReportsTheValue(String version) {
        Mqtt5AsyncClient valve = broker.client();
        var commands = new CopyOnWriteArrayList<Mqtt5Publish>();
        valve.subscribeWith()
                .topicFilter("valve/set")
                .qos(MqttQos.AT_LEAST_ONCE)
                .retainAsPublished(true)
                .callback(command -> {
                    commands.add(command);
                    if (!new String(command.getPayloadAsBytes(), UTF_8).contains("999")) {
                        var unused = valve.publishWith()
                                .topic("valve/state")
                                .payload(command.getPayloadAsBytes())
                                .send();
                    }
                })
                .send()
                .join();
        site.device("valve", broker.device(), "version", version, "topicPrefix", "valve/", "timeout", "2s");
        site.api()
                .put(
                        "/devices/valve/points",
                        List.of(
                                Map.of(
                                        "name",
                                        "open",
                                        "topic",
                                        "state",
                                        "pointer",
                                        "/open",
                                        "scale",
                                        0.1,
                                        "commandTopic",
                                        "set",
                                        "commandPayload",
                                        "{\"open\": {{value}}}"),
                                Map.of(
                                        "name",
                                        "note",
                                        "topic",
                                        "state",
                                        "pointer",
                                        "/note",
                                        "type",
                                        "text",
                                        "commandTopic",
                                        "set",
                                        "commandPayload",
                                        "{\"note\": \"{{value}}\"}")))
                .ok();
        site.awaitStatus("valve", "online");

        assertThat(site.write("valve", "open", 42.5).at("/response/readBack").asDouble())
                .isEqualTo(42.5);
        assertThat(site.write("valve", "note", "a\", \"open\": 1")
                        .at("/response/readBack")
                        .asString())
                .isEqualTo("a\", \"open\": 1");
        JsonNode ignored = site.write("valve", "open", 99.9);

        assertThat(Site.outcome(ignored)).isEqualTo("unconfirmed");
        assertThat(ignored.at("/response/readBack").asDouble()).isEqualTo(42.5);
        assertThat(commands)
                .hasSize(3)
                .noneMatch(Mqtt5Publish::isRetain)
                .allMatch(command -> command.getQos() == MqttQos.AT_MOST_ONCE
                        || command.getMessageExpiryInterval().orElse(999) < 10);
        valve.disconnect().join();
    }
}
