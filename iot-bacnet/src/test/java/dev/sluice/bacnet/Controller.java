package dev.sluice.bacnet;

import static org.awaitility.Awaitility.await;

import com.serotonin.bacnet4j.LocalDevice;
import com.serotonin.bacnet4j.event.DeviceEventAdapter;
import com.serotonin.bacnet4j.obj.AnalogInputObject;
import com.serotonin.bacnet4j.obj.AnalogValueObject;
import com.serotonin.bacnet4j.obj.BinaryInputObject;
import com.serotonin.bacnet4j.service.Service;
import com.serotonin.bacnet4j.type.Encodable;
import com.serotonin.bacnet4j.type.constructed.Address;
import com.serotonin.bacnet4j.type.enumerated.BinaryPV;
import com.serotonin.bacnet4j.type.enumerated.EngineeringUnits;
import com.serotonin.bacnet4j.type.enumerated.ObjectType;
import com.serotonin.bacnet4j.type.enumerated.Polarity;
import com.serotonin.bacnet4j.type.enumerated.PropertyIdentifier;
import com.serotonin.bacnet4j.type.primitive.ObjectIdentifier;
import dev.sluice.local.Ports;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A BACnet4J device on loopback, with 60 temperatures, a fan and a commandable setpoint. */
final class Controller implements AutoCloseable {

    static final int INSTANCE = 77;

    final int port = Ports.free();
    final List<Service> requests = new CopyOnWriteArrayList<>();
    private LocalDevice device;

    Controller() throws Exception {
        start();
    }

    void start() throws Exception {
        device = Station.localDevice(INSTANCE, "Plant room", "127.0.0.1", port, "127.255.255.255");
        for (int n = 0; n < 60; n++) {
            new AnalogInputObject(device, n, "Zone " + n, n + 0.1f, EngineeringUnits.degreesCelsius, false)
                    .supportCovReporting(0.01f);
        }
        new BinaryInputObject(device, 1, "Fan", BinaryPV.active, false, Polarity.normal);
        new AnalogValueObject(device, 1, "Setpoint", 21.5f, EngineeringUnits.inchesOfWater, false)
                .supportCommandable(21.5f);
        device.getEventHandler().addListener(new DeviceEventAdapter() {
            @Override
            public void requestReceived(Address from, Service service) {
                requests.add(service);
            }
        });
        device.initialize();
    }

    void set(int input, PropertyIdentifier property, Encodable value) {
        device.getObject(new ObjectIdentifier(ObjectType.analogInput, input)).writePropertyInternal(property, value);
    }

    LocalDevice device() {
        return device;
    }

    long count(Class<?> service) {
        return requests.stream().filter(service::isInstance).count();
    }

    @Override
    public void close() {
        device.terminate();
        // The port is free only once the thread that was reading it has woken.
        await().ignoreExceptions()
                .pollDelay(Duration.ZERO)
                .untilAsserted(() -> new DatagramSocket(port, InetAddress.getLoopbackAddress()).close());
    }
}
