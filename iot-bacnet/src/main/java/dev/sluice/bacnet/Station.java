package dev.sluice.bacnet;

import static java.util.Objects.requireNonNull;

import com.serotonin.bacnet4j.LocalDevice;
import com.serotonin.bacnet4j.ResponseConsumer;
import com.serotonin.bacnet4j.apdu.AckAPDU;
import com.serotonin.bacnet4j.apdu.UnconfirmedRequest;
import com.serotonin.bacnet4j.exception.BACnetException;
import com.serotonin.bacnet4j.exception.BACnetTimeoutException;
import com.serotonin.bacnet4j.exception.ServiceTooBigException;
import com.serotonin.bacnet4j.npdu.NPCI;
import com.serotonin.bacnet4j.npdu.ip.IpNetwork;
import com.serotonin.bacnet4j.npdu.ip.IpNetworkBuilder;
import com.serotonin.bacnet4j.npdu.ip.IpNetworkUtils;
import com.serotonin.bacnet4j.service.acknowledgement.AcknowledgementService;
import com.serotonin.bacnet4j.service.confirmed.ConfirmedRequestService;
import com.serotonin.bacnet4j.service.unconfirmed.WhoIsRequest;
import com.serotonin.bacnet4j.transport.DefaultTransport;
import com.serotonin.bacnet4j.transport.Transport;
import com.serotonin.bacnet4j.type.constructed.Address;
import com.serotonin.bacnet4j.type.constructed.ObjectTypesSupported;
import com.serotonin.bacnet4j.type.constructed.ServicesSupported;
import com.serotonin.bacnet4j.type.enumerated.ObjectType;
import com.serotonin.bacnet4j.type.enumerated.PropertyIdentifier;
import com.serotonin.bacnet4j.type.enumerated.Segmentation;
import com.serotonin.bacnet4j.type.primitive.CharacterString;
import com.serotonin.bacnet4j.type.primitive.OctetString;
import com.serotonin.bacnet4j.type.primitive.UnsignedInteger;
import com.serotonin.bacnet4j.util.sero.ByteQueue;
import dev.sluice.core.role.RunsOnEdge;
import dev.sluice.iot.driver.DeviceException;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.stereotype.Component;

/** This node on the BACnet/IP network: one socket, opened on first use, that all its devices share. */
@Component
@RunsOnEdge
class Station implements DisposableBean {

    private static final Logger log = LoggerFactory.getLogger(Station.class);
    /** The longest timeout of a device. Until then a request keeps its invoke id, so a late reply matches no other. */
    private static final int FORGET_REQUEST_MILLIS = 30_000;

    private static final int REGISTRATION_SECONDS = 300;

    private final BacnetSettings settings;
    private final Routers routers = new Routers();
    private final Object registration = new Object();
    private @Nullable LocalDevice local;
    private @Nullable BroadcastListener broadcasts;
    private boolean registered;

    Station(BacnetSettings settings) {
        this.settings = settings;
    }

    /** Requests are never repeated by the library, because a repeated write could land out of order. */
    static LocalDevice localDevice(int instance, String name, String bind, int port, String broadcast) {
        IpNetwork network = new IpNetworkBuilder()
                .withLocalBindAddress(bind)
                .withPort(port)
                .withBroadcast(broadcast, 0)
                .build();
        var device = new LocalDevice(instance, new DefaultTransport(network));
        device.writePropertyInternal(PropertyIdentifier.objectName, new CharacterString(name));

        return device.withNumberOfApduRetries(UnsignedInteger.ZERO)
                .withAPDUTimeout(new UnsignedInteger(FORGET_REQUEST_MILLIS));
    }

    synchronized LocalDevice open() throws DeviceException {
        if (local == null) {
            LocalDevice device = null;
            try {
                int instance = settings.ownInstance();
                device = localDevice(
                        instance, "Sluice " + instance, settings.bind(), settings.port(), settings.broadcast());
                offerOnlyReading(device);
                device.initialize();
                broadcasts = new BroadcastListener(device.getNetwork(), settings);
                local = device;
            } catch (Exception e) {
                Optional.ofNullable(device).ifPresent(LocalDevice::terminate);
                throw DeviceException.unreachable("the poller cannot open its BACnet socket (" + e.getMessage()
                        + "); check SLUICE_BACNET_BIND, _PORT and _BROADCAST");
            }
        }
        return local;
    }

    /** The library rejects what is not listed here, and would otherwise obey any workstation's order to fall silent. */
    private static void offerOnlyReading(LocalDevice device) {
        var services = new ServicesSupported();
        services.setReadProperty(true);
        services.setReadPropertyMultiple(true);
        services.setWhoIs(true);
        services.setWhoHas(true);
        services.setIAm(true);
        services.setConfirmedCovNotification(true);
        services.setUnconfirmedCovNotification(true);
        device.writePropertyInternal(PropertyIdentifier.protocolServicesSupported, services);
        var objects = new ObjectTypesSupported();
        objects.set(ObjectType.device, true);
        device.writePropertyInternal(PropertyIdentifier.protocolObjectTypesSupported, objects);
    }

    /** The library's own futures never time out. */
    @Nullable
    AcknowledgementService ask(Route route, int maxApdu, ConfirmedRequestService request, Duration timeout)
            throws DeviceException {
        try {
            return send(route, maxApdu, request).get(timeout.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            throw (DeviceException) requireNonNull(e.getCause());
        } catch (TimeoutException e) {
            throw DeviceException.silent(timeout);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw DeviceException.unreachable("the poller is stopping");
        }
    }

    CompletableFuture<@Nullable AcknowledgementService> send(Route route, int maxApdu, ConfirmedRequestService request)
            throws DeviceException {
        Transport transport = open().getNetwork().getTransport();
        if (route.router() != null) {
            int network = route.address().getNetworkNumber().intValue();
            routers.claim(network, route.router());
            transport.addNetworkRouter(network, route.router());
        }
        var reply = new Reply();
        transport.send(route.address(), maxApdu, Segmentation.noSegmentation, request, reply);
        return reply;
    }

    /** Sends Who-Is to all networks, by way of one host or, with none, by broadcast. */
    void whoIs(@Nullable String host, int port, WhoIsRequest request) throws DeviceException {
        IpNetwork network = (IpNetwork) open().getNetwork();
        if (host == null) {
            registerAsForeignDevice(network);
        }
        var message = new ByteQueue();
        new NPCI((Address) null).write(message);
        new UnconfirmedRequest(request).write(message);
        try {
            network.sendNPDU(
                    new Address(Route.endpoint(host == null ? settings.broadcast() : host, port)),
                    null,
                    message,
                    host == null,
                    false);
        } catch (BACnetException e) {
            throw DeviceException.unreachable("cannot send Who-Is: " + e.getMessage());
        }
    }

    /** The library renews a registration by itself once it has succeeded. */
    private void registerAsForeignDevice(IpNetwork network) throws DeviceException {
        String bbmd = settings.bbmd();
        synchronized (registration) {
            if (bbmd == null || registered) {
                return;
            }
            String[] parts = bbmd.split(":");
            OctetString endpoint = Route.endpoint(
                    parts[0], parts.length > 1 ? Integer.parseInt(parts[1]) : BacnetSettings.STANDARD_PORT);
            try {
                network.registerAsForeignDevice(IpNetworkUtils.getInetSocketAddress(endpoint), REGISTRATION_SECONDS);
            } catch (BACnetException e) {
                throw DeviceException.unreachable("the BBMD did not register the poller: " + e.getMessage());
            }
            registered = true;
            log.info("Registered with the BBMD at {}", bbmd);
        }
    }

    @Override
    public synchronized void destroy() {
        if (broadcasts != null) {
            broadcasts.close();
        }
        if (local != null) {
            local.terminate();
        }
    }

    private static final class Reply extends CompletableFuture<@Nullable AcknowledgementService>
            implements ResponseConsumer {

        @Override
        public void success(@Nullable AcknowledgementService ack) {
            complete(ack);
        }

        @Override
        public void fail(AckAPDU ack) {
            completeExceptionally(Refusal.of(ack));
        }

        @Override
        public void ex(BACnetException e) {
            if (e instanceof ServiceTooBigException) {
                completeExceptionally(new Refusal(Refusal.Cause.TOO_BIG, "the request is too big for the device"));
            } else if (e instanceof BACnetTimeoutException || e.getCause() instanceof IOException) {
                completeExceptionally(DeviceException.unreachable(
                        e.getCause() == null
                                ? "no reply"
                                : "cannot send: " + e.getCause().getMessage()));
            } else {
                completeExceptionally(new Refusal(Refusal.Cause.OTHER, "the reply cannot be decoded"));
            }
        }
    }
}
