package dev.sluice.bacnet;

import static dev.sluice.bacnet.Client.PATIENCE;
import static dev.sluice.bacnet.Relay.datagram;
import static dev.sluice.bacnet.Relay.hex;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.sluice.iot.driver.DeviceException;
import dev.sluice.iot.driver.Fields;
import dev.sluice.iot.driver.Session;
import dev.sluice.iot.value.Quality;
import dev.sluice.iot.value.Reading;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DiscoveryTest {

    private static final int UNICAST = 0x0A;
    /** I-Am of device 77. */
    private static final byte[] I_AM = hex("1000 c40200004d 2205c4 9103 2101");
    /** The network header of a message from station 0c on network 5. */
    private static final byte[] FROM_ROUTED = hex("0108 0005 01 0c");

    private Controller controller;

    @BeforeEach
    void start() throws Exception {
        controller = new Controller();
    }

    @AfterEach
    void stop() {
        controller.close();
    }

    @Test
    void findsADeviceAtOneAddressAlthoughItBroadcastsItsAnswer() throws DeviceException {
        try (var client = new Client(null)) {
            assertThat(client.driver.discover(
                            Fields.of(Map.of("address", "127.0.0.1", "port", controller.port, "wait", "100ms"))))
                    .extracting("deviceInstance", "name", "port")
                    .containsExactly(tuple(77, "Plant room", controller.port));
        }
    }

    @Test
    void findsADeviceByBroadcast() throws Exception {
        try (var client = new Client(null);
                var device = new Relay("127.255.255.255", whoIs -> datagram(UNICAST, hex("0100"), I_AM))) {
            assertThat(client.driver.discover(
                            Fields.of(Map.of("port", device.port, "low", 77, "high", 77, "wait", "20s"))))
                    .extracting("deviceInstance", "host", "port")
                    .containsExactly(tuple(77, "127.0.0.1", device.port));
        }
    }

    @Test
    void findsAndReadsADeviceBehindARouter() throws Exception {
        try (var client = new Client(null);
                var router = new Relay("127.0.0.1", this::route)) {
            Map<String, Object> found = client.driver
                    .discover(Fields.of(
                            Map.of("address", "127.0.0.1", "port", router.port, "low", 77, "high", 77, "wait", "20s")))
                    .get(0);
            assertThat(found)
                    .containsEntry("network", 5)
                    .containsEntry("mac", "0c")
                    .containsEntry("name", "Plant room");

            try (var other = new Client(null)) {
                assertThat(Client.poll(other.session(found, other.zones(), PATIENCE)))
                        .hasSize(60)
                        .extracting(Reading::quality)
                        .containsOnly(Quality.GOOD);
            }
        }
    }

    @Test
    void twoRoutersNeverServeOneNetworkNumberAtOnce() throws Exception {
        try (var client = new Client(null);
                var east = new Relay("127.0.0.1", this::route);
                var west = new Relay("127.0.0.1", this::route)) {
            List<Session> sessions = Stream.of(east, west)
                    .map(router -> client.session(
                            Map.of("host", "127.0.0.1", "port", router.port, "network", 5, "mac", "0c"),
                            List.of(client.point("ai", 2, false)),
                            PATIENCE))
                    .toList();
            Client.poll(sessions.get(0));

            assertThatThrownBy(() -> Client.poll(sessions.get(1)))
                    .hasMessageContaining("network 5 through another router");
            assertThat(Client.poll(sessions.get(0))).map(Reading::value).containsExactly(2.1);
        }
    }

    @Test
    void locatesADeviceThroughABbmd() throws Exception {
        var registered = new AtomicBoolean();
        byte[] origin = ByteBuffer.allocate(6)
                .put(hex("7f000001"))
                .putShort((short) controller.port)
                .array();
        try (var bbmd = new Relay("127.0.0.1", request -> {
                    registered.compareAndSet(false, request[1] == 5);
                    return request[1] == 9 && registered.get()
                            ? datagram(4, origin, hex("0100"), I_AM)
                            : datagram(0, hex("0000"));
                });
                var client = new Client("127.0.0.1:" + bbmd.port)) {
            Session session =
                    client.session(Map.of("deviceInstance", 77), List.of(client.point("ai", 2, false)), PATIENCE);

            assertThat(Client.poll(session)).map(Reading::value).containsExactly(2.1);
        }
    }

    /** Answers Who-Is for the controller, and passes on only what is addressed to it. */
    private byte[] route(byte[] request) throws IOException {
        String header = HexFormat.of().formatHex(request, 4, 11);
        if (header.startsWith("0120ffff")) {
            return datagram(UNICAST, FROM_ROUTED, I_AM);
        }
        if (!header.startsWith("01240005010c")) {
            return datagram(UNICAST, hex("0100 60"), new byte[] {request[8]}, hex("09"));
        }
        byte[] reply = Relay.forward(
                datagram(UNICAST, hex("0104"), Arrays.copyOfRange(request, 11, request.length)), controller.port);
        return datagram(UNICAST, FROM_ROUTED, Arrays.copyOfRange(reply, 6, reply.length));
    }
}
