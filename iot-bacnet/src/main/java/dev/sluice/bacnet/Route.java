package dev.sluice.bacnet;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.serotonin.bacnet4j.npdu.ip.IpNetworkUtils;
import com.serotonin.bacnet4j.type.constructed.Address;
import com.serotonin.bacnet4j.type.primitive.OctetString;
import dev.sluice.iot.driver.DeviceException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The way to a device: its own address and, if that is on another network, the router that leads there. */
record Route(Address address, @Nullable OctetString router) {

    static Route to(ControllerSettings device) throws DeviceException {
        OctetString endpoint = endpoint(requireNonNull(device.host()), device.port());
        return device.network() == null
                ? new Route(new Address(endpoint), null)
                : new Route(
                        new Address(device.network(), HexFormat.of().parseHex(requireNonNull(device.mac()))), endpoint);
    }

    static OctetString endpoint(String host, int port) throws DeviceException {
        try {
            for (InetAddress address : InetAddress.getAllByName(host)) {
                if (address instanceof Inet4Address) {
                    return IpNetworkUtils.toOctetString(address.getAddress(), port);
                }
            }
        } catch (UnknownHostException e) {
            throw DeviceException.unreachable("the host name is unknown");
        }
        throw DeviceException.unreachable("the host has no IPv4 address");
    }

    /** The settings of a device that takes this route. */
    Map<String, Object> fields() {
        OctetString endpoint = requireNonNullElse(router, address.getMacAddress());
        var fields = new LinkedHashMap<String, Object>();
        fields.put("host", IpNetworkUtils.toIpString(endpoint));
        fields.put("port", IpNetworkUtils.getPort(endpoint));
        if (router != null) {
            fields.put("network", address.getNetworkNumber().intValue());
            fields.put("mac", HexFormat.of().formatHex(address.getMacAddress().getBytes()));
        }
        return fields;
    }
}
