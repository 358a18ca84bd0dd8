package dev.sluice.system.devices;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.hivemq.client.mqtt.MqttClient;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt3.Mqtt3BlockingClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import dev.sluice.local.Ports;
import dev.sluice.system.Certificate;
import dev.sluice.system.Project;
import dev.sluice.testing.Programs;
import dev.sluice.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A broker on loopback that keeps its sessions over a restart, with a plain port and a TLS one. */
final class Mosquitto implements AutoCloseable {

    static final String PASSWORD = "a-password-for-the-broker";

    final int port = Ports.free();
    final int tlsPort = Ports.free();
    /** It demands a client certificate, and takes the broker's own. */
    final int mutualPort = Ports.free();

    private final Path folder = Scratch.folder();
    private final Certificate tls = Certificate.selfSigned("broker");
    final Path certificate = tls.file();
    private final Path log = folder.resolve("log");
    private Process process;

    Mosquitto() throws IOException {
        this("");
    }

    Mosquitto(String settings) throws IOException {
        Programs.run(Project.program("mosquitto_passwd").toString(), "-c", "-b", folder + "/users", "meters", PASSWORD);
        Files.copy(tls.file(), folder.resolve("broker.pem"));
        Files.copy(tls.key(), folder.resolve("broker.key"));
        Files.writeString(folder.resolve("conf"), """
                user %s
                password_file %2$s/users
                persistence true
                persistence_location %2$s/
                max_queued_messages 100000
                log_type subscribe
                log_type information
                listener %3$d 127.0.0.1
                %5$s
                listener %4$d 127.0.0.1
                certfile %2$s/broker.pem
                keyfile %2$s/broker.key
                listener %6$d 127.0.0.1
                certfile %2$s/broker.pem
                keyfile %2$s/broker.key
                cafile %2$s/broker.pem
                require_certificate true
                """.formatted(
                        System.getProperty("user.name"), folder, port, tlsPort, settings, mutualPort));
        Scratch.closeAtExit(this);
        start();
    }

    /** The body of a device. */
    Map<String, Object> device() {
        return Map.of(
                "protocol", "mqtt", "host", "127.0.0.1", "port", port, "username", "meters", "password", PASSWORD);
    }

    void start() throws IOException {
        // Debian keeps it off the PATH of ordinary users.
        String program = Programs.find("mosquitto").map(Path::toString).orElse("/usr/sbin/mosquitto");
        process = new ProcessBuilder(program, "-c", folder + "/conf")
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        awaitLog(" running");
    }

    void stop() {
        process.destroy();
        process.onExit().join();
    }

    /** Call it while the broker is stopped. */
    void forgetSessions() throws IOException {
        Files.delete(folder.resolve("mosquitto.db"));
    }

    String key() throws IOException {
        return Files.readString(folder.resolve("broker.key"));
    }

    List<String> subscriptions() throws IOException {
        return Files.readAllLines(log).stream()
                .filter(line -> line.matches("\\d+: \\S+ 1 \\S+"))
                .toList();
    }

    /** Connected. Over version 5 it sees each message's expiry and retain flag. */
    Mqtt5AsyncClient client() {
        Mqtt5AsyncClient client = MqttClient.builder()
                .useMqttVersion5()
                .serverHost("127.0.0.1")
                .serverPort(port)
                .simpleAuth()
                .username("meters")
                .password(PASSWORD.getBytes(UTF_8))
                .applySimpleAuth()
                .buildAsync();
        client.connect().join();
        return client;
    }

    void awaitSubscription(String topic) {
        awaitLog(" 1 " + topic + "\n");
    }

    /** Returns once the broker has taken each payload, at QoS 1. */
    void publish(String topic, boolean retained, Stream<String> payloads) {
        Mqtt3BlockingClient client = MqttClient.builder()
                .useMqttVersion3()
                .serverHost("127.0.0.1")
                .serverPort(port)
                .simpleAuth()
                .username("meters")
                .password(PASSWORD.getBytes(UTF_8))
                .applySimpleAuth()
                .buildBlocking();
        client.connect();
        payloads.forEach(payload -> client.publishWith()
                .topic(topic)
                .qos(MqttQos.AT_LEAST_ONCE)
                .retain(retained)
                .payload(payload.getBytes(UTF_8))
                .send());
        client.disconnect();
    }

    void publish(String topic, String... payloads) {
        publish(topic, false, Stream.of(payloads));
    }

    private void awaitLog(String text) {
        Site.patiently().untilAsserted(() -> assertThat(log).content().contains(text));
    }

    @Override
    public void close() {
        stop();
    }
}
