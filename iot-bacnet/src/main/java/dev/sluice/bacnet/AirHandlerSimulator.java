package dev.sluice.bacnet;

import com.serotonin.bacnet4j.LocalDevice;
import com.serotonin.bacnet4j.exception.BACnetServiceException;
import com.serotonin.bacnet4j.obj.AnalogInputObject;
import com.serotonin.bacnet4j.obj.AnalogValueObject;
import com.serotonin.bacnet4j.obj.BACnetObject;
import com.serotonin.bacnet4j.obj.BinaryInputObject;
import com.serotonin.bacnet4j.type.enumerated.BinaryPV;
import com.serotonin.bacnet4j.type.enumerated.EngineeringUnits;
import com.serotonin.bacnet4j.type.enumerated.Polarity;
import com.serotonin.bacnet4j.type.enumerated.PropertyIdentifier;
import com.serotonin.bacnet4j.type.primitive.CharacterString;
import com.serotonin.bacnet4j.type.primitive.Real;
import dev.sluice.core.loop.Loop;
import dev.sluice.iot.driver.Simulator;
import dev.sluice.iot.driver.Wave;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Map;
import org.springframework.stereotype.Component;

/** An air handler whose supply air follows its setpoint, served by BACnet4J. */
@Component
class AirHandlerSimulator implements Simulator {

    private static final int INSTANCE = 1001;
    private static final String LOOPBACK = "127.0.0.1";
    private static final String POINTS = """
            name,objectType,instance,unit,cov,writable,min,max
            supply temperature,analog-input,1,°C,,,,
            return temperature,analog-input,2,°C,,,,
            outdoor temperature,analog-input,3,°C,,,,
            fan status,binary-input,1,,true,,,
            supply setpoint,analog-value,1,°C,true,true,12,28
            """;
    private static final Wave HUNTING = new Wave(0, 0.4, 37);
    private static final Wave RETURN_AIR = new Wave(23, 0.8, 140);
    private static final Wave OUTDOOR_AIR = new Wave(12, 4, 600);

    @Override
    public Running start() {
        try {
            int port;
            try (var probe = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
                port = probe.getLocalPort();
            }
            LocalDevice device = Station.localDevice(INSTANCE, "AHU-1", LOOPBACK, port, "127.255.255.255");
            device.writePropertyInternal(PropertyIdentifier.vendorName, new CharacterString("Sluice simulator"));
            Runnable move = addObjects(device.initialize());
            move.run();
            Loop clock = Loop.every("simulated-air-handler", Duration.ofSeconds(1), move);
            clock.start();
            return new Simulator.Served(
                    "ahu-1",
                    Map.of(
                            "protocol",
                            BacnetDriver.PROTOCOL,
                            "host",
                            LOOPBACK,
                            "port",
                            port,
                            "deviceInstance",
                            INSTANCE),
                    POINTS,
                    "",
                    () -> {
                        clock.stop();
                        device.terminate();
                    });
        } catch (Exception e) {
            throw new IllegalStateException("Cannot start the simulated air handler: " + e.getMessage(), e);
        }
    }

    /** Returns what moves their values on. */
    private static Runnable addObjects(LocalDevice device) throws BACnetServiceException {
        var supply = new AnalogInputObject(device, 1, "supply temperature", 18, EngineeringUnits.degreesCelsius, false);
        var returned =
                new AnalogInputObject(device, 2, "return temperature", 23, EngineeringUnits.degreesCelsius, false);
        var outdoor =
                new AnalogInputObject(device, 3, "outdoor temperature", 12, EngineeringUnits.degreesCelsius, false);
        new BinaryInputObject(device, 1, "fan status", BinaryPV.active, false, Polarity.normal).supportCovReporting();
        var setpoint = new AnalogValueObject(device, 1, "supply setpoint", 18, EngineeringUnits.degreesCelsius, false)
                .supportCommandable(18)
                .supportCovReporting(0.01f);
        return () -> {
            float now = presentValue(supply);
            show(supply, now + (presentValue(setpoint) + HUNTING.now() - now) / 4);
            show(returned, RETURN_AIR.now());
            show(outdoor, OUTDOOR_AIR.now());
        };
    }

    private static float presentValue(BACnetObject object) {
        return object.<Real>get(PropertyIdentifier.presentValue).floatValue();
    }

    private static void show(BACnetObject object, double value) {
        object.writePropertyInternal(PropertyIdentifier.presentValue, new Real(Math.round(value * 100) / 100f));
    }
}
