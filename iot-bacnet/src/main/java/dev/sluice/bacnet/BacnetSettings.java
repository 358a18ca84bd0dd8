package dev.sluice.bacnet;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * This node's BACnet/IP socket, which opens only once a device or a discovery needs it.
 *
 * @param instance the device instance under which Sluice itself appears; null for one of this poller's own
 * @param bbmd {@code host} or {@code host:port} of a broadcast management device to register with as a foreign device
 */
@ConfigurationProperties("sluice.bacnet")
public record BacnetSettings(
        @DefaultValue("0.0.0.0") String bind,
        @DefaultValue("47808") int port,
        @DefaultValue("255.255.255.255") String broadcast,
        @Nullable Integer instance,
        @Nullable String bbmd) {

    static final int STANDARD_PORT = 47_808;
    /** One more is the wildcard, which every device answers to. */
    static final int LAST_INSTANCE = 4_194_302;

    private static final int FIRST_OWN_INSTANCE = 4_000_000;

    private static final String IPV4 = "((25[0-5]|2[0-4]\\d|1?\\d?\\d)(\\.(?!$)|$)){4}";

    public BacnetSettings {
        if (!bind.matches(IPV4) || !broadcast.matches(IPV4)) {
            throw new IllegalArgumentException("SLUICE_BACNET_BIND and SLUICE_BACNET_BROADCAST must be IPv4 addresses");
        }
        if (port < 1 || port > 65_535) {
            throw new IllegalArgumentException("SLUICE_BACNET_PORT must be from 1 to 65535");
        }
        if (instance != null && (instance < 0 || instance > LAST_INSTANCE)) {
            throw new IllegalArgumentException("SLUICE_BACNET_INSTANCE must be from 0 to " + LAST_INSTANCE);
        }
        if (bbmd != null && !bbmd.matches("[\\w.-]+(:[1-5]?\\d{1,4})?")) {
            throw new IllegalArgumentException("SLUICE_BACNET_BBMD must be a host, or host:port");
        }
    }

    /** Two pollers differ in their machine's addresses or in their socket, and one keeps both over a restart. */
    int ownInstance() throws SocketException {
        if (instance != null) {
            return instance;
        }
        String place = NetworkInterface.networkInterfaces()
                .flatMap(NetworkInterface::inetAddresses)
                .filter(Inet4Address.class::isInstance)
                .map(InetAddress::getHostAddress)
                .sorted()
                .collect(Collectors.joining(" ", bind + ":" + port + " ", ""));
        return FIRST_OWN_INSTANCE
                + Math.floorMod(
                        UUID.nameUUIDFromBytes(place.getBytes(UTF_8)).hashCode(), LAST_INSTANCE - FIRST_OWN_INSTANCE);
    }
}
