package dev.sluice.iot.driver.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.hivemq.client.mqtt.MqttClient;
import com.hivemq.client.mqtt.MqttClientBuilder;
import com.hivemq.client.mqtt.MqttGlobalPublishFilter;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt3.Mqtt3AsyncClient;
import com.hivemq.client.mqtt.mqtt3.Mqtt3ClientBuilder;
import com.hivemq.client.mqtt.mqtt3.message.connect.connack.Mqtt3ConnAck;
import com.hivemq.client.mqtt.mqtt3.message.subscribe.suback.Mqtt3SubAckReturnCode;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5ClientBuilder;
import com.hivemq.client.mqtt.mqtt5.message.connect.connack.Mqtt5ConnAck;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.suback.Mqtt5SubAckReasonCode;
import dev.sluice.iot.driver.DeviceException;
import dev.sluice.iot.driver.SecretKeeper;
import io.reactivex.Flowable;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One connection to a persistent session, in either version of MQTT. It is never reconnected by itself.
 *
 * @param connect gives whether the broker still had the session
 * @param subscribe gives whether the broker granted QoS 1
 */
record BrokerClient(
        MqttClient client,
        Flowable<BrokerMessage> messages,
        Supplier<CompletableFuture<Boolean>> connect,
        Function<String, CompletableFuture<Boolean>> subscribe,
        Function<String, CompletableFuture<?>> unsubscribe,
        Publisher publish,
        Supplier<CompletableFuture<?>> disconnect) {

    /** Never retained, and never kept for a device that is away for longer than {@code seconds}. */
    interface Publisher {
        CompletableFuture<?> send(String topic, byte[] payload, long seconds);
    }

    /**
     * How many messages may wait to be accepted. Mosquitto 2.0.11 overruns a lower limit when it has a backlog, which ends the
     * connection. One more would not be announced, and a broker would keep to its own small default.
     */
    private static final int MOST_UNACKNOWLEDGED = 65_534;

    private static final int KEEP_ALIVE_SECONDS = 10;

    private static final ByteBuffer EMPTY = ByteBuffer.allocate(0);

    static MqttClientBuilder builder(BrokerSettings broker, String clientId, SecretKeeper secrets, Duration timeout)
            throws DeviceException {
        return MqttClient.builder()
                .identifier(clientId)
                .transportConfig()
                .serverHost(broker.host())
                .serverPort(broker.port())
                .socketConnectTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS)
                .mqttConnectTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS)
                .sslConfig(broker.tls() == null ? null : broker.tls().config(secrets, timeout))
                .applyTransportConfig();
    }

    static BrokerClient v5(MqttClientBuilder common, @Nullable String username, String password) {
        Mqtt5ClientBuilder builder = common.useMqttVersion5();
        Mqtt5AsyncClient client = (username == null
                        ? builder
                        : builder.simpleAuth()
                                .username(username)
                                .password(password.getBytes(UTF_8))
                                .applySimpleAuth())
                .buildAsync();
        return new BrokerClient(
                client,
                client.toRx()
                        .publishes(MqttGlobalPublishFilter.ALL, true)
                        .map(one -> message(
                                one.getTopic(), one.getPayload(), one.isRetain(), one.getQos(), one::acknowledge)),
                () -> client.connectWith()
                        .cleanStart(false)
                        // With an expiry, the library would hold on to each lost connection until then.
                        .noSessionExpiry()
                        .keepAlive(KEEP_ALIVE_SECONDS)
                        .restrictions()
                        .receiveMaximum(MOST_UNACKNOWLEDGED)
                        .applyRestrictions()
                        .send()
                        .thenApply(Mqtt5ConnAck::isSessionPresent),
                topic -> client.subscribeWith()
                        .topicFilter(topic)
                        .qos(MqttQos.AT_LEAST_ONCE)
                        .send()
                        .thenApply(reply -> !reply.getReasonCodes().contains(Mqtt5SubAckReasonCode.GRANTED_QOS_0)),
                topic -> client.unsubscribeWith().topicFilter(topic).send(),
                (topic, payload, seconds) -> client.publishWith()
                        .topic(topic)
                        .payload(payload)
                        .qos(MqttQos.AT_LEAST_ONCE)
                        .messageExpiryInterval(seconds)
                        .send()
                        .thenApply(result -> {
                            result.getError().ifPresent(error -> {
                                throw new CompletionException(error);
                            });
                            return result;
                        }),
                client::disconnect);
    }

    static BrokerClient v3(MqttClientBuilder common, @Nullable String username, String password) {
        Mqtt3ClientBuilder builder = common.useMqttVersion3();
        Mqtt3AsyncClient client = (username == null
                        ? builder
                        : builder.simpleAuth()
                                .username(username)
                                .password(password.getBytes(UTF_8))
                                .applySimpleAuth())
                .buildAsync();
        return new BrokerClient(
                client,
                client.toRx()
                        .publishes(MqttGlobalPublishFilter.ALL, true)
                        .map(one -> message(
                                one.getTopic(), one.getPayload(), one.isRetain(), one.getQos(), one::acknowledge)),
                () -> client.connectWith()
                        .cleanSession(false)
                        .keepAlive(KEEP_ALIVE_SECONDS)
                        .send()
                        .thenApply(Mqtt3ConnAck::isSessionPresent),
                topic -> client.subscribeWith()
                        .topicFilter(topic)
                        .qos(MqttQos.AT_LEAST_ONCE)
                        .send()
                        .thenApply(
                                reply -> !reply.getReturnCodes().contains(Mqtt3SubAckReturnCode.SUCCESS_MAXIMUM_QOS_0)),
                topic -> client.unsubscribeWith().topicFilter(topic).send(),
                // This version has no expiry, and a broker keeps nothing of QoS 0.
                (topic, payload, seconds) -> client.publishWith()
                        .topic(topic)
                        .payload(payload)
                        .qos(MqttQos.AT_MOST_ONCE)
                        .send(),
                client::disconnect);
    }

    boolean isConnected() {
        return client.getState().isConnected();
    }

    private static BrokerMessage message(
            Object topic, Optional<ByteBuffer> payload, boolean retained, MqttQos qos, Runnable acknowledgement) {
        return new BrokerMessage(
                topic.toString(),
                payload.orElse(EMPTY),
                retained,
                qos != MqttQos.AT_MOST_ONCE,
                System.currentTimeMillis(),
                acknowledgement);
    }
}
