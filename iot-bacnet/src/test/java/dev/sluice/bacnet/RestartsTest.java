package dev.sluice.bacnet;

import static dev.sluice.bacnet.Client.PATIENCE;
import static dev.sluice.bacnet.Client.poll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.serotonin.bacnet4j.exception.RejectAPDUException;
import com.serotonin.bacnet4j.npdu.ip.IpNetworkUtils;
import com.serotonin.bacnet4j.obj.BACnetObject;
import com.serotonin.bacnet4j.service.confirmed.ConfirmedRequestService;
import com.serotonin.bacnet4j.service.confirmed.DeviceCommunicationControlRequest;
import com.serotonin.bacnet4j.service.confirmed.ReadPropertyRequest;
import com.serotonin.bacnet4j.service.confirmed.ReinitializeDeviceRequest;
import com.serotonin.bacnet4j.service.confirmed.SubscribeCOVRequest;
import com.serotonin.bacnet4j.service.confirmed.WritePropertyRequest;
import com.serotonin.bacnet4j.type.constructed.Address;
import com.serotonin.bacnet4j.type.enumerated.ObjectType;
import com.serotonin.bacnet4j.type.enumerated.PropertyIdentifier;
import com.serotonin.bacnet4j.type.primitive.CharacterString;
import com.serotonin.bacnet4j.type.primitive.ObjectIdentifier;
import com.serotonin.bacnet4j.type.primitive.Real;
import dev.sluice.iot.driver.Session;
import dev.sluice.iot.value.Reading;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What other devices on the network do to a poller. */
class RestartsTest {

    @AutoClose
    private final Client client = new Client(null);

    @AutoClose
    private Controller controller;

    private Session session;

    @BeforeEach
    void subscribe() throws Exception {
        controller = new Controller();
        session = client.session(
                Map.of("host", "127.0.0.1", "port", controller.port, "covLifetime", "1h", "covBackstop", "1h"),
                List.of(client.point("ai", 5, true)),
                PATIENCE);
    }

    @Test
    void aBroadcastIAmBringsAPollThatSubscribesAgain() throws Exception {
        var urged = new CompletableFuture<Boolean>();
        session.onUrgent(() -> urged.complete(true));
        poll(session);

        controller
                .device()
                .send(
                        IpNetworkUtils.toAddress("127.255.255.255", client.port),
                        controller.device().getIAm());

        assertThat(urged).succeedsWithin(PATIENCE);
        poll(session);
        assertThat(controller.count(SubscribeCOVRequest.class)).isEqualTo(2);
    }

    @Test
    void aRestartWithNoWordShowsInTheTimeOfRestart() throws Exception {
        poll(session);
        controller.close();
        controller.start();
        controller.set(5, PropertyIdentifier.presentValue, new Real(50));

        await().atMost(PATIENCE).untilAsserted(() -> {
            poll(session);
            assertThat(client.notified).map(Reading::value).contains(50.0);
        });
    }

    @Test
    void aDeviceWithNoTimeOfRestartIsAskedForItOnceAndThenOnlyWhetherItIsThere() throws Exception {
        // The stack has no way to take a property away.
        Field properties = BACnetObject.class.getDeclaredField("properties");
        properties.setAccessible(true);
        ((Map<?, ?>) properties.get(controller.device().getDeviceObject()))
                .remove(PropertyIdentifier.timeOfDeviceRestart);
        poll(session);
        long before = asked(PropertyIdentifier.objectIdentifier);

        await().atMost(PATIENCE).untilAsserted(() -> {
            poll(session);
            assertThat(asked(PropertyIdentifier.objectIdentifier)).isGreaterThanOrEqualTo(before + 2);
        });

        assertThat(asked(PropertyIdentifier.timeOfDeviceRestart)).isEqualTo(1);
    }

    private long asked(PropertyIdentifier property) {
        var request = new ReadPropertyRequest(controller.device().getId(), property);
        return controller.requests.stream().filter(request::equals).count();
    }

    @Test
    void thePollerObeysNoOrder() throws Exception {
        poll(session);
        Address poller = IpNetworkUtils.toAddress("127.0.0.1", client.port);

        for (ConfirmedRequestService order : List.of(
                new DeviceCommunicationControlRequest(
                        null, DeviceCommunicationControlRequest.EnableDisable.disable, null),
                new ReinitializeDeviceRequest(ReinitializeDeviceRequest.ReinitializedStateOfDevice.coldstart, null),
                new WritePropertyRequest(
                        new ObjectIdentifier(ObjectType.device, 4_194_001),
                        PropertyIdentifier.objectName,
                        null,
                        new CharacterString("x"),
                        null))) {
            assertThatThrownBy(() -> controller.device().send(poller, order).get())
                    .isInstanceOf(RejectAPDUException.class);
        }

        assertThat(session.read(client.point("ai", 5, false)).value()).isEqualTo(5.1);
    }

    @Test
    void pollersHaveInstancesOfTheirOwn() throws Exception {
        int first = new BacnetSettings("127.0.0.1", 47_808, "127.255.255.255", null, null).ownInstance();

        assertThat(new BacnetSettings("127.0.0.1", 47_808, "127.255.255.255", null, null).ownInstance())
                .isEqualTo(first);
        assertThat(new BacnetSettings("127.0.0.2", 47_808, "127.255.255.255", null, null).ownInstance())
                .isNotEqualTo(first);
    }
}
