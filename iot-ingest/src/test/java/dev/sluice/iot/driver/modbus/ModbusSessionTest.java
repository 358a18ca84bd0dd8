package dev.sluice.iot.driver.modbus;

import static dev.sluice.testing.ModbusPeer.COIL;
import static dev.sluice.testing.ModbusPeer.DISCRETE;
import static dev.sluice.testing.ModbusPeer.HOLDING;
import static dev.sluice.testing.ModbusPeer.INPUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.Point;
import dev.sluice.iot.driver.Command;
import dev.sluice.iot.driver.DeviceException;
import dev.sluice.iot.driver.Fixtures;
import dev.sluice.iot.driver.Link;
import dev.sluice.iot.driver.Session;
import dev.sluice.iot.value.Quality;
import dev.sluice.iot.value.Reading;
import dev.sluice.testing.ModbusPeer;
import dev.sluice.testing.ModbusPeer.Conduct;
import dev.sluice.testing.ModbusPeer.Request;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The driver against a unit on a real socket, in both framings. */
@ParameterizedClass
@ValueSource(booleans = {false, true})
class ModbusSessionTest {

    private static final Duration PATIENT = Duration.ofSeconds(20);
    private static final Duration HASTY = Duration.ofMillis(400);

    private final ModbusDriver driver = new ModbusDriver();
    private final boolean rtu;
    private final ModbusPeer peer;
    private final Map<String, Object> body;
    private Link link;

    ModbusSessionTest(boolean rtu) {
        this.rtu = rtu;
        this.peer = rtu ? ModbusPeer.rtu() : ModbusPeer.tcp();
        this.body = peer.device(200);
    }

    @AfterEach
    void close() throws IOException {
        Optional.ofNullable(link).ifPresent(Link::close);
        peer.close();
    }

    @Test
    void readsAllFourTablesUpToTheLastAddress() throws DeviceException {
        peer.set(200, HOLDING, 65_535, 7)
                .set(200, INPUT, 65_534, 1, 2)
                .set(200, COIL, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1)
                .set(200, DISCRETE, 65_535, 1);

        Session session = session(
                PATIENT,
                register(65_535),
                point("table=input address=65534 type=uint32 byteOrder=ABCD"),
                point("table=coil address=0"),
                point("table=coil address=9"),
                point("table=discrete address=65535"));

        assertThat(poll(session)).extracting(Reading::value).containsExactly(7L, 65_538L, false, true, true);
        assertThat(peer.requests()).hasSize(4);
    }

    @Test
    void splitsAtAMissingRegisterAndRemembers() throws DeviceException {
        peer.set(200, HOLDING, 0, 10, 11).set(200, HOLDING, 9, 19);
        Session session = session(PATIENT, register(0), register(1), register(9), register(10));
        poll(session);
        int learning = peer.requests().size();

        List<Reading> readings = poll(session);

        assertThat(readings).extracting(Reading::value).containsExactly(10L, 11L, 19L, null);
        assertThat(readings.get(3).reason()).contains("illegal data address");
        assertThat(peer.requests().stream().skip(learning))
                .extracting(Request::address, Request::count)
                .containsExactly(tuple(0, 2), tuple(9, 1), tuple(10, 1));
    }

    @Test
    void doubtsAValueWhoseScaleFactorMovedBetweenTwoRequests() throws DeviceException {
        peer.set(200, HOLDING, 0, 2301, -1);
        body.put("maxRegisters", 1);
        Session session = session(PATIENT, point("table=holding address=0 type=int16 scaleFactorAddress=1"));
        assertThat(poll(session))
                .extracting(Reading::value, Reading::quality)
                .containsExactly(tuple(230.1, Quality.GOOD));

        peer.set(200, HOLDING, 1, -2);

        assertThat(poll(session)).extracting(Reading::quality).containsExactly(Quality.UNCERTAIN);
        assertThat(poll(session))
                .extracting(Reading::value, Reading::quality)
                .containsExactly(tuple(23.01, Quality.GOOD));
        assertThat(peer.requests()).extracting(Request::count).containsOnly(1);
    }

    @Test
    void aScaleFactorThatLiesBeforeItsValueIsNotBelievedOnceItHasMoved() throws DeviceException {
        peer.set(200, HOLDING, 0, -1, 2301);
        body.put("maxRegisters", 1);
        Session session = session(PATIENT, point("table=holding address=1 type=int16 scaleFactorAddress=0"));
        assertThat(poll(session))
                .extracting(Reading::value, Reading::quality)
                .containsExactly(tuple(230.1, Quality.GOOD));

        peer.behave(request -> {
            if (request.address() == 1) {
                peer.set(200, HOLDING, 0, -2, 23_010);
            }
            return Conduct.PROPER;
        });

        assertThat(poll(session))
                .extracting(Reading::value, Reading::quality)
                .containsExactly(tuple(230.1, Quality.UNCERTAIN));
    }

    @ParameterizedTest
    @CsvSource({"3, REFUSED", "5, UNREACHABLE", "6, UNREACHABLE"})
    void aWriteThatTheUnitPutsOffIsUnconfirmedRatherThanRefused(int code, DeviceException.Kind kind) {
        peer.set(200, HOLDING, 0, 1).behave(request -> Conduct.exception(code));
        Session session = session(PATIENT);

        assertThatThrownBy(() -> session.write(register(0), command("2")))
                .isInstanceOfSatisfying(
                        DeviceException.class,
                        failure -> assertThat(failure.kind()).isEqualTo(kind));
    }

    @Test
    void aLateReplyIsNotTakenForTheNextRequest() throws DeviceException {
        peer.set(200, HOLDING, 0, 111).set(200, HOLDING, 500, 222);
        Session session = session(HASTY);
        var nextRequestCame = new CompletableFuture<Boolean>();
        peer.behave(request -> {
            if (request.address() == 0) {
                nextRequestCame.join();
                return Conduct.PROPER;
            }
            return nextRequestCame.complete(true) ? Conduct.late(100) : Conduct.PROPER;
        });
        assertThatThrownBy(() -> session.read(register(0))).hasMessageContaining("no reply");

        Reading next = await().ignoreExceptionsInstanceOf(DeviceException.class)
                .atMost(PATIENT)
                .until(() -> session.read(register(500)), Objects::nonNull);

        assertThat(next.value()).isEqualTo(222L);
    }

    @Test
    void aReplyFromAnotherUnitIsNoValue() {
        peer.set(200, HOLDING, 0, 111).behave(request -> Conduct.WRONG_UNIT);
        Session session = session(Duration.ofSeconds(2));

        assertThatThrownBy(() -> session.read(register(0))).hasMessage("unit 201 answered a request to unit 200");
    }

    @Test
    void aDamagedFrameIsNoValue() throws DeviceException {
        peer.set(200, HOLDING, 0, 110).behave(request -> Conduct.CORRUPT);
        Session session = session(PATIENT);

        if (rtu) {
            assertThatThrownBy(() -> session.read(register(0))).hasMessageContaining("CRC");
        } else {
            assertThat(session.read(register(0)).value())
                    .as("TCP frames have no CRC to damage")
                    .isEqualTo(110L);
        }
    }

    @Test
    void failuresLeaveNoConnectionOpen() {
        peer.behave(request -> Conduct.SILENT);
        Session session = session(Duration.ofMillis(20));

        for (int i = 0; i < 10; i++) {
            assertThatThrownBy(() -> session.read(register(0))).isInstanceOf(DeviceException.class);
        }

        await().atMost(PATIENT).until(() -> peer.openConnections() == 0);
    }

    @ParameterizedTest
    @CsvSource({"false, 5, 6", "true, 15, 16"})
    void writesCoilsRegistersAndBits(boolean multipleOnly, int coilFunction, int registerFunction)
            throws DeviceException {
        peer.set(200, COIL, 3, 0).set(200, HOLDING, 0, 0b0101, 0, 0, 0, -2);
        body.put("multipleWritesOnly", multipleOnly);
        Session session = session(PATIENT);

        session.write(point("table=coil address=3"), command(true));
        session.write(point("table=holding address=0 bit=1"), command("true"));
        session.write(point("table=holding address=1 type=float32 byteOrder=CDAB"), command(new BigDecimal("230.1")));
        session.write(
                point("table=holding address=3 type=int16 scaleFactorAddress=4"), command(new BigDecimal("1.25")));

        assertThat(peer.get(200, COIL, 3)).isOne();
        assertThat(IntStream.range(0, 4).map(address -> peer.get(200, HOLDING, address)))
                .containsExactly(0b0111, 0x199A, 0x4366, 125);
        assertThat(peer.requests())
                .filteredOn(Request::isWrite)
                .extracting(Request::function)
                .containsExactly(coilFunction, registerFunction, 16, registerFunction);
    }

    @Test
    void sendsNoWriteWithoutAPermitAndNoneTwice() {
        peer.set(200, HOLDING, 0, 1).behave(request -> Conduct.SILENT);
        Session session = session(HASTY);

        assertThatThrownBy(() -> session.write(register(0), new Command("2", 16, () -> false)))
                .hasMessageContaining("not sent");
        assertThatThrownBy(() -> session.write(register(0), command("3"))).hasMessageContaining("no reply");

        await().atMost(PATIENT)
                .untilAsserted(() -> assertThat(peer.requests()).containsExactly(new Request(200, 6, 0, 3)));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 100, 101, 200})
    void onlyThePointAtAnAddressThatTheUnitIgnoresIsBad(int ignored) throws DeviceException {
        List<Integer> addresses = List.of(0, 100, 101, 102, 200);
        addresses.forEach(address -> peer.set(200, HOLDING, address, address));
        peer.behave(request -> request.address() <= ignored && ignored < request.address() + request.count()
                ? Conduct.SILENT
                : Conduct.PROPER);
        Session session = session(
                Duration.ofMillis(150), addresses.stream().map(this::register).toArray(Point[]::new));

        await().ignoreExceptionsInstanceOf(DeviceException.class)
                .pollInSameThread()
                .atMost(PATIENT)
                .untilAsserted(() -> assertThat(poll(session))
                        .map(reading -> reading.value() == null ? reading.reason() : reading.value())
                        .containsExactlyElementsOf(addresses.stream()
                                .<Object>map(address -> address == ignored
                                        ? Silences.reason(Read.of(List.of(Span.of(ModbusTable.HOLDING, ignored, 1))))
                                        : (Object) (long) address)
                                .toList()));
        int learning = peer.requests().size();
        poll(session);

        assertThat(peer.requests().stream().skip(learning))
                .extracting(Request::address)
                .doesNotContain(ignored);
    }

    @Test
    void aUnitThatIgnoresEverythingIsUnreachable() throws DeviceException {
        peer.set(200, HOLDING, 0, 1).set(200, HOLDING, 100, 2);
        Session session = session(HASTY, register(0), register(100));
        poll(session);
        peer.behave(request -> Conduct.SILENT);

        assertThatThrownBy(() -> poll(session)).hasMessageContaining("no reply within");
        assertThatThrownBy(() -> poll(session)).hasMessageContaining("no reply within");
    }

    @Test
    void aUnitThatHangsUpAfterEachReplyIsReadAndWritten() throws DeviceException {
        peer.set(200, HOLDING, 0, 1).set(200, HOLDING, 500, 2).hangUpAfterEachReply();
        Session session = session(PATIENT, register(0), register(500));

        assertThat(poll(session)).map(Reading::value).containsExactly(1L, 2L);
        session.write(register(500), command("9"));

        assertThat(poll(session)).map(Reading::value).containsExactly(1L, 9L);
        assertThat(peer.requests()).filteredOn(Request::isWrite).hasSize(1);
    }

    @Test
    void connectDelayWaitsForAUnitThatIsDeafAtFirst() throws DeviceException {
        peer.set(200, HOLDING, 0, 1).ignoreRequestsAfterAConnect(Duration.ofMillis(200));
        body.put("connectDelay", "800ms");

        assertThat(poll(session(PATIENT, register(0)))).map(Reading::value).containsExactly(1L);
    }

    @Test
    void anEchoIsNamedAndThenSkipped() throws DeviceException {
        Assumptions.assumeTrue(rtu, "only a serial line echoes");
        peer.set(200, HOLDING, 0, 1).echoRequests();
        body.put("localEcho", true);
        Session session = session(HASTY, register(0));
        session.write(register(0), command("5"));
        assertThat(poll(session)).map(Reading::value).containsExactly(5L);
        peer.behave(request -> Conduct.SILENT);
        assertThatThrownBy(() -> session.write(register(0), command("6")))
                .as("an echo is no confirmation")
                .hasMessageContaining("no reply");
        link.close();

        body.put("localEcho", false);
        assertThatThrownBy(() -> poll(session(HASTY, register(0)))).hasMessageContaining("set localEcho");
    }

    @Test
    void writingPartOfANumberKeepsTheRest() throws DeviceException {
        peer.set(200, HOLDING, 0, 0xABCD, 0x0001, 0x0000, 0x1234);
        Session session = session(PATIENT);

        session.write(point("table=holding address=0 type=uint16 bits=4-7"), command("3"));
        session.write(point("table=holding address=1 type=uint32 byteOrder=CDAB bit=20"), command(true));
        session.write(point("table=holding address=3 type=int8"), command("-2"));

        assertThat(IntStream.range(0, 4).map(address -> peer.get(200, HOLDING, address)))
                .containsExactly(0xAB3D, 0x0001, 0x0010, 0x12FE);
        assertThatThrownBy(() -> session.write(point("table=holding address=0 type=uint16 bits=4-7"), command("16")))
                .hasMessageContaining("does not fit");
    }

    private Session session(Duration timeout, Point... points) {
        Device device = Fixtures.device(driver, body, timeout);
        link = driver.link(device);
        return link.session(device, List.of(points), readings -> {});
    }

    private static List<Reading> poll(Session session) throws DeviceException {
        var readings = new ArrayList<Reading>();
        session.poll(readings::add);
        return readings;
    }

    private static Command command(Object value) {
        return new Command(value, 16, () -> true);
    }

    private Point register(int address) {
        return point("table=holding type=uint16 address=" + address);
    }

    private Point point(String columns) {
        return Fixtures.point(driver, columns);
    }
}
