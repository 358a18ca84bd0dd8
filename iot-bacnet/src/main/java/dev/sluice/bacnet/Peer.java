package dev.sluice.bacnet;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.serotonin.bacnet4j.service.acknowledgement.AcknowledgementService;
import com.serotonin.bacnet4j.service.acknowledgement.ReadPropertyAck;
import com.serotonin.bacnet4j.service.confirmed.ConfirmedRequestService;
import com.serotonin.bacnet4j.service.confirmed.ReadPropertyRequest;
import com.serotonin.bacnet4j.type.Encodable;
import com.serotonin.bacnet4j.type.constructed.ServicesSupported;
import com.serotonin.bacnet4j.type.enumerated.ObjectType;
import com.serotonin.bacnet4j.type.enumerated.PropertyIdentifier;
import com.serotonin.bacnet4j.type.primitive.ObjectIdentifier;
import com.serotonin.bacnet4j.type.primitive.UnsignedInteger;
import dev.sluice.iot.driver.DeviceException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A device that has answered, with what it said it can do. */
record Peer(
        Station station,
        Route route,
        Duration timeout,
        ObjectIdentifier id,
        int maxApdu,
        boolean readsMultiple,
        boolean takesSubscriptions) {

    /** What MS/TP carries, and so what is safe before a device has told us, or behind any router. */
    private static final int MSTP_APDU = 480;

    private static final int IP_APDU = 1476;
    private static final int SMALLEST_APDU = 50;

    /** Enough to ask single questions with. A null instance is the wildcard. */
    static Peer stranger(Station station, Route route, @Nullable Integer instance, Duration timeout) {
        var id = new ObjectIdentifier(ObjectType.device, requireNonNullElse(instance, ObjectIdentifier.UNINITIALIZED));
        return new Peer(station, route, timeout, id, MSTP_APDU, false, false);
    }

    /** Makes sure that the device at the address is the one that was meant. */
    static Peer greet(Station station, ControllerSettings device, Duration timeout) throws DeviceException {
        Route route = device.host() != null
                ? Route.to(device)
                : Discovery.locate(station, requireNonNull(device.deviceInstance()), device.port(), timeout);
        Peer stranger = stranger(station, route, device.deviceInstance(), timeout);
        Answer identity = stranger.about(PropertyIdentifier.objectIdentifier);
        ObjectIdentifier id = identity.as(ObjectIdentifier.class)
                .orElseThrow(() -> DeviceException.unreachable(
                        device.deviceInstance() == null
                                ? "the device does not say which it is; give its deviceInstance"
                                : "the device at this address is not instance " + device.deviceInstance() + " ("
                                        + identity.error() + ")"));
        int accepted = stranger.about(PropertyIdentifier.maxApduLengthAccepted)
                .as(UnsignedInteger.class)
                .map(UnsignedInteger::intValue)
                .orElse(MSTP_APDU);
        Optional<ServicesSupported> services =
                stranger.about(PropertyIdentifier.protocolServicesSupported).as(ServicesSupported.class);
        return new Peer(
                station,
                route,
                timeout,
                id,
                Math.max(SMALLEST_APDU, Math.min(accepted, route.router() == null ? IP_APDU : MSTP_APDU)),
                services.map(ServicesSupported::isReadPropertyMultiple).orElse(true),
                services.map(ServicesSupported::isSubscribeCov).orElse(true));
    }

    @Nullable
    AcknowledgementService ask(ConfirmedRequestService request) throws DeviceException {
        return station.ask(route, maxApdu, request, timeout);
    }

    /** A property of the device object. */
    Answer about(PropertyIdentifier property) throws DeviceException {
        return read(new Ref(id, property));
    }

    Answer read(Ref ref) throws DeviceException {
        try {
            if (ask(new ReadPropertyRequest(ref.object(), ref.property(), ref.index())) instanceof ReadPropertyAck ack
                    && ref.isAnsweredBy(
                            ack.getEventObjectIdentifier(), ack.getPropertyIdentifier(), ack.getPropertyArrayIndex())) {
                return Answer.of(ack.<Encodable>getValue());
            }
            throw DeviceException.unreachable("the reply belongs to another request");
        } catch (Refusal refusal) {
            return Answer.of(refusal);
        }
    }
}
