package dev.sluice.bacnet;

import static dev.sluice.bacnet.Client.PATIENCE;
import static dev.sluice.bacnet.Client.poll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.serotonin.bacnet4j.obj.MultistateValueObject;
import com.serotonin.bacnet4j.service.confirmed.ReadPropertyMultipleRequest;
import com.serotonin.bacnet4j.service.confirmed.SubscribeCOVRequest;
import com.serotonin.bacnet4j.type.constructed.BACnetArray;
import com.serotonin.bacnet4j.type.enumerated.PropertyIdentifier;
import com.serotonin.bacnet4j.type.enumerated.Reliability;
import com.serotonin.bacnet4j.type.primitive.CharacterString;
import com.serotonin.bacnet4j.type.primitive.Real;
import dev.sluice.iot.device.Point;
import dev.sluice.iot.device.PointDefinition;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.driver.Command;
import dev.sluice.iot.driver.DeviceException;
import dev.sluice.iot.driver.Fields;
import dev.sluice.iot.driver.Session;
import dev.sluice.iot.value.Quality;
import dev.sluice.iot.value.Reading;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BacnetSessionTest {

    private static final List<Double> ZONE_VALUES =
            IntStream.range(0, 60).mapToObj(n -> Double.valueOf(n + ".1")).toList();
    private static final int READ_MULTIPLE = 14;

    private final Client client = new Client(null);
    private Controller controller;

    @BeforeEach
    void start() throws Exception {
        controller = new Controller();
    }

    @AfterEach
    void stop() {
        client.close();
        controller.close();
    }

    @Test
    void readsInRequestsSizedToTheDevice() throws DeviceException {
        assertThat(poll(session(controller.port, client.zones())))
                .map(Reading::value)
                .containsExactlyElementsOf(ZONE_VALUES);
        assertThat(controller.count(ReadPropertyMultipleRequest.class)).isEqualTo(2);
    }

    @Test
    void anUnknownObjectSpoilsOnlyItselfAndFlagsSetQuality() throws DeviceException {
        controller.set(1, PropertyIdentifier.reliability, Reliability.openLoop);
        controller.set(2, PropertyIdentifier.outOfService, com.serotonin.bacnet4j.type.primitive.Boolean.TRUE);
        controller.set(3, PropertyIdentifier.presentValue, new Real(Float.NaN));
        List<Point> points = Stream.concat(
                        IntStream.of(0, 1, 2, 3, 999).mapToObj(n -> client.point("0", n, false)),
                        Stream.of(client.point("binary-input", 1, false)))
                .toList();

        assertThat(poll(session(controller.port, points)))
                .extracting(Reading::value, Reading::quality, Reading::reason)
                .containsExactly(
                        tuple(0.1, Quality.GOOD, null),
                        tuple(null, Quality.BAD, "the object reports a fault"),
                        tuple(2.1, Quality.UNCERTAIN, "the object is out of service"),
                        tuple(null, Quality.BAD, "the value is NaN"),
                        tuple(null, Quality.BAD, "BACnet error: unknown-object"),
                        tuple(true, Quality.GOOD, null));
    }

    @ParameterizedTest
    @CsvSource({"71, 04, 150", "60, 09, 0"})
    void learnsToAskForLessWhenAbortedOrRejected(String pdu, String reason, int longestRequest) throws Exception {
        var refusals = new AtomicInteger();
        try (var limited = new Relay("127.0.0.1", request -> {
            if (request[9] != READ_MULTIPLE || request.length <= longestRequest) {
                return Relay.forward(request, controller.port);
            }
            refusals.incrementAndGet();
            return Relay.datagram(0x0A, Relay.hex("0100" + pdu), new byte[] {request[8]}, Relay.hex(reason));
        })) {
            Session session = session(limited.port, client.zones());
            poll(session);
            assertThat(refusals.getAndSet(0)).isPositive();

            assertThat(poll(session)).map(Reading::value).containsExactlyElementsOf(ZONE_VALUES);
            assertThat(refusals).hasValue(0);
        }
    }

    @Test
    void isolatesAnObjectThatMakesTheDeviceFailAWholeRequest() throws Exception {
        try (var strict = new Relay(
                "127.0.0.1",
                request -> request[9] == READ_MULTIPLE
                                && HexFormat.of().formatHex(request).contains("0c000003e7")
                        ? Relay.datagram(0x0A, Relay.hex("0100 50"), new byte[] {request[8]}, Relay.hex("0e 9101 911f"))
                        : Relay.forward(request, controller.port))) {
            Session session = session(
                    strict.port,
                    IntStream.of(0, 1, 999, 2)
                            .mapToObj(n -> client.point("ai", n, false))
                            .toList());

            assertThat(poll(session)).map(Reading::value).containsExactly(0.1, 1.1, null, 2.1);
            assertThat(poll(session)).map(Reading::value).containsExactly(0.1, 1.1, null, 2.1);
        }
    }

    @Test
    void anotherDeviceAtTheAddressGivesNoValues() {
        Session session = client.session(
                Map.of("host", "127.0.0.1", "port", controller.port, "deviceInstance", 78), client.zones(), PATIENCE);

        assertThatThrownBy(() -> poll(session)).hasMessageContaining("not instance 78");
    }

    @Test
    void changesArriveWithoutPollingAndSubscriptionsAreRenewed() throws DeviceException {
        Session session = watching(Map.of("covLifetime", "10s", "covBackstop", "1h"));
        poll(session);

        assertThat(poll(session)).isEmpty();
        controller.set(5, PropertyIdentifier.presentValue, new Real(99));

        await().atMost(PATIENCE)
                .untilAsserted(
                        () -> assertThat(client.notified).map(Reading::value).contains(99.0));
        await().atMost(PATIENCE)
                .until(() -> poll(session).isEmpty() && controller.count(SubscribeCOVRequest.class) >= 2);
    }

    @Test
    void valuesRecoverAfterARestartThatNobodyNoticed() throws Exception {
        Session session = watching(Map.of("covLifetime", "1h", "covBackstop", "1s"));
        poll(session);
        await().atMost(PATIENCE).until(() -> !client.notified.isEmpty());

        controller.close();
        controller.start();
        controller.set(5, PropertyIdentifier.presentValue, new Real(50));

        await().atMost(PATIENCE)
                .untilAsserted(
                        () -> assertThat(poll(session)).map(Reading::value).contains(50.0));
        poll(session);
        controller.set(5, PropertyIdentifier.presentValue, new Real(51));
        await().atMost(PATIENCE)
                .untilAsserted(
                        () -> assertThat(client.notified).map(Reading::value).contains(51.0));
    }

    @Test
    void writesAtAPriorityAndReleasesIt() throws DeviceException {
        Point setpoint = client.point("analog-value", 1, false);
        Session session = session(controller.port, List.of(setpoint));

        session.write(setpoint, new Command(new BigDecimal("19.1"), 8, () -> true));
        session.write(setpoint, new Command("25", 16, () -> true));
        assertThatThrownBy(() -> session.write(setpoint, new Command("30", 1, () -> false)))
                .hasMessageContaining("not sent");
        assertThat(session.read(setpoint).value()).isEqualTo(19.1);

        session.write(setpoint, new Command(null, 8, () -> true));
        assertThat(session.read(setpoint).value()).isEqualTo(25.0);
    }

    @Test
    void listsTheObjectsThatAreNotPointsYet() throws DeviceException {
        List<Map<String, Object>> rows =
                session(controller.port, client.zones().subList(0, 59)).discoverPoints();

        assertThat(rows)
                .extracting(
                        row -> row.get("name"),
                        row -> row.get("objectType"),
                        row -> row.get("instance"),
                        row -> row.get("unit"))
                .containsExactly(
                        tuple("Zone 59", "analog-input", 59, "°C"),
                        tuple("Fan", "binary-input", 1, null),
                        tuple("Setpoint", "analog-value", 1, "inches-of-water"));
    }

    @Test
    void listsDescriptionsAndStatesAndReadsOneElementOfAnArray() throws Exception {
        controller.set(0, PropertyIdentifier.description, new CharacterString("North wing"));
        new MultistateValueObject(
                controller.device(),
                1,
                "Mode",
                3,
                new BACnetArray<>(new CharacterString("Off"), new CharacterString("On"), new CharacterString("Fault")),
                3,
                false);
        Map<String, Object> third = client.driver.pointSettings(
                Fields.of(Map.of("objectType", "msv", "instance", 1, "property", "state-text", "arrayIndex", 3)));
        Session session = session(controller.port, List.of());

        List<Map<String, Object>> rows = session.discoverPoints();

        assertThat(rows.get(0)).containsEntry("description", "North wing");
        assertThat(rows.get(62)).containsEntry("states", "1=Off|2=On|3=Fault");
        assertThat(session.read(new Point(
                                new PointId(1),
                                new PointDefinition("third", null, null, null, null, false, null, null, third)))
                        .value())
                .isEqualTo("Fault");
    }

    @Test
    void asksForNoMoreNamesThanOneReplyHolds() throws Exception {
        IntStream.range(0, 60)
                .forEach(n -> controller.set(
                        n,
                        PropertyIdentifier.objectName,
                        new CharacterString("Building 4/Floor 2/Supply air temperature of zone " + n)));
        var overlong = new AtomicInteger();
        try (var watched = new Relay("127.0.0.1", request -> {
            byte[] reply = Relay.forward(request, controller.port);
            boolean segmentedOrAborted = (reply[6] & 0xF8) == 0x38 || (reply[6] & 0xF0) == 0x70;
            if (segmentedOrAborted || reply.length > 1482) {
                overlong.incrementAndGet();
                return null;
            }
            return reply;
        })) {
            assertThat(session(watched.port, List.of()).discoverPoints()).hasSize(62);
            assertThat(overlong).hasValue(0);
        }
    }

    private Session watching(Map<String, Object> cov) {
        var settings = new HashMap<>(cov);
        settings.putAll(Map.of("host", "127.0.0.1", "port", controller.port));
        return client.session(settings, List.of(client.point("ai", 5, true)), PATIENCE);
    }

    private Session session(int port, List<Point> points) {
        return client.session(
                Map.of("host", "127.0.0.1", "port", port, "deviceInstance", Controller.INSTANCE), points, PATIENCE);
    }
}
