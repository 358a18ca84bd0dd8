package dev.sluice.system.devices;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.sluice.testing.Installation;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

class MqttIT {

    @AutoClose
    private final Site site = Site.shared();

    @AutoClose
    private Mosquitto broker;

    @BeforeEach
    void start() throws IOException {
        broker = new Mosquitto();
    }

    @ParameterizedTest
    @ValueSource(strings = {"5", "3.1.1"})
    void takesNewMessagesAndMarksWhatItCannotRead(String version) {
        broker.publish("flat/1/plain", true, Stream.of("-1"));
        site.device("flat", broker.device(), "version", version, "topicPrefix", "flat/1/");
        site.points("flat", "", "name,topic,pointer,scale\nplain,plain,,\nheat,json,/t,0.1\ndoor,json,/open,")
                .ok();
        broker.awaitSubscription("flat/1/plain");
        broker.awaitSubscription("flat/1/json");

        broker.publish("flat/1/json", "{broken");
        site.awaitLatest("flat", Map.of("heat", "bad", "door", "bad", "plain", "-1"));
        broker.publish("flat/1/json", "{\"t\": 215, \"open\": true}");
        broker.publish("flat/1/plain", false, IntStream.range(0, 300).mapToObj(Integer::toString));

        site.awaitLatest("flat", Map.of("heat", "21.5", "door", "true", "plain", "299"));
        Site.patiently()
                .untilAsserted(() -> assertThat(site.history("flat", "plain"))
                        .map(value -> value.get("value").asInt())
                        .containsExactlyElementsOf(
                                IntStream.range(-1, 300).boxed().toList()));
        Site.patiently().until(() -> site.awaitStatus("flat", "online").hasNonNull("lastSeenAt"));
    }

    @Test
    void checksTheBrokersCertificateAndKeepsThePasswordToItself() {
        site.device("flat", broker.device(), "port", broker.tlsPort, "tls", true);
        site.points("flat", "", "name,topic\nheat,heat").ok();
        awaitError("TLS failed");
        site.device(
                "flat",
                broker.device(),
                "port",
                broker.tlsPort,
                "tls",
                true,
                "trustedCertificates",
                broker.certificate.toString(),
                "host",
                "localhost");
        awaitError("TLS failed");
        site.device(
                "flat",
                broker.device(),
                "port",
                broker.tlsPort,
                "tls",
                true,
                "trustedCertificates",
                broker.certificate.toString(),
                "password",
                "wrong");
        awaitError("not authorized");
        site.device(
                "flat",
                broker.device(),
                "port",
                broker.tlsPort,
                "tls",
                true,
                "trustedCertificates",
                broker.certificate.toString());

        ObjectNode shown = (ObjectNode) site.api().get("/devices/flat").json();
        site.admin().put("/devices/flat", shown.put("timeout", "6s")).ok();
        assertThat(site.admin()
                        .put("/devices/flat", shown.deepCopy().put("port", broker.port))
                        .expect(400)
                        .detail())
                .contains("must be given again");
        broker.stop();
        awaitError("cannot connect");
        assertThatNoException().isThrownBy(broker::start);
        broker.awaitSubscription("heat");
        broker.publish("heat", "20");

        site.awaitLatest("flat", Map.of("heat", "20"));
        String stored = Installation.shared()
                .servers()
                .jdbc()
                .sql("SELECT string_agg(settings::text, '') FROM devices")
                .query(String.class)
                .single();
        assertThat(shown
                        + stored
                        + site.admin()
                                .get("/admin/audit?tenant=" + site.customer().name())
                                .ok()
                                .body())
                .doesNotContain(Mosquitto.PASSWORD);
    }

    @Test
    void partialMessagesLeaveTheOtherPointsAloneAndStatesBecomeNumbers() {
        site.device("plug", broker.device());
        site.points("plug", "", "name,topic,pointer,states\npower,plug,/power,\nrelay,plug,/state,0=OFF|1=ON")
                .ok();
        broker.awaitSubscription("plug");

        broker.publish("plug", "{\"power\": 40}", "{\"state\": \"ON\"}", "{\"uptime\": 5}", "{\"state\": \"off\"}");

        Site.patiently()
                .untilAsserted(() -> assertThat(valuesOf("plug", "relay")).containsExactly("1 good", "0 good"));
        assertThat(valuesOf("plug", "power")).containsExactly("40 good");
    }

    @Test
    void aRetainedMessageCountsOnceAndNeverOverANewerOneAndAnOutageEndsWithTheBrokersReturn() throws IOException {
        broker.publish("will", true, Stream.of("Offline"));
        broker.publish("level", true, Stream.of("1"));
        site.device("tank", broker.device());
        site.points("tank", "", "name,topic\nwill,will\nlevel,level").ok();
        site.awaitLatest("tank", Map.of("will", "Offline", "level", "1"));
        broker.publish("level", "2");
        site.awaitLatest("tank", Map.of("level", "2"));
        site.points("tank", "", "name,topic\nwill,will\nlevel,level\nother,other")
                .ok();
        broker.awaitSubscription("other");
        broker.publish("other", "7");
        Site.patiently().until(() -> !valuesOf("tank", "other").isEmpty());
        assertThat(valuesOf("tank", "will")).containsExactly("Offline good");

        broker.stop();
        site.awaitLatest("tank", Map.of("will", "bad", "level", "bad"));
        broker.start();

        site.awaitLatest("tank", Map.of("will", "Offline", "level", "uncertain"));
        Site.patiently()
                .untilAsserted(
                        () -> assertThat(valuesOf("tank", "level")).containsExactly("1 good", "2 good", "2 uncertain"));
        assertThat(site.awaitStatus("tank", "online").get("warnings")).isEmpty();

        broker.stop();
        broker.forgetSessions();
        broker.start();
        awaitWarning("tank", "had no session");
    }

    @ParameterizedTest
    @ValueSource(strings = {"5", "3.1.1"})
    void aGrantOfQos0IsReported(String version) throws IOException {
        try (var lossy = new Mosquitto("max_qos 0")) {
            site.device("flat", lossy.device(), "version", version);
            site.points("flat", "", "name,topic\nheat,heat").ok();

            awaitWarning("flat", "QoS 0");
        }
    }

    private List<String> valuesOf(String device, String point) {
        return site.history(device, point).stream()
                .filter(value -> value.hasNonNull("value"))
                .map(value -> value.get("value").asString() + " "
                        + value.get("quality").asString())
                .toList();
    }

    private void awaitWarning(String device, String text) {
        Site.patiently()
                .untilAsserted(() -> assertThat(site.api()
                                .get("/devices/" + device)
                                .json()
                                .get("warnings")
                                .toString())
                        .contains(text));
    }

    private void awaitError(String text) {
        Site.patiently()
                .untilAsserted(() -> assertThat(site.api()
                                .get("/devices/flat")
                                .json()
                                .path("lastError")
                                .asString(""))
                        .contains(text));
    }
}
